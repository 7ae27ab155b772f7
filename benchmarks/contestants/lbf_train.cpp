// Trains OpenCV's FacemarkLBF, which Python can run but not train. opencv_lbf.py builds and calls it.
// Usage: lbf_train MODEL POINTS STARTS IMAGE_WIDTH IMAGE_HEIGHT LEFT TOP WIDTH HEIGHT
// Standard input holds, for each sample, its grey pixels and then its points as float32 pairs.

#include <cstdio>
#include <opencv2/face.hpp>
#include <string>
#include <vector>

static bool same_box_always(cv::InputArray, cv::OutputArray faces, void *box) {
    cv::Mat(std::vector<cv::Rect>{*static_cast<cv::Rect *>(box)}).copyTo(faces);
    return true;
}

int main(int, char **argv) {
    auto number = [argv](int place) { return std::stoi(argv[place]); };
    cv::setNumThreads(1);

    cv::face::FacemarkLBF::Params params;
    params.model_filename = argv[1];
    params.n_landmarks = number(2);
    params.initShape_n = number(3);
    params.verbose = false;
    // These only scale a progress figure, but the defaults lie past the end of a 29-point shape.
    params.pupils[0] = {0};
    params.pupils[1] = {1};

    cv::Rect box(number(6), number(7), number(8), number(9));
    auto facemark = cv::face::FacemarkLBF::create(params);
    facemark->setFaceDetector(same_box_always, &box);

    cv::Mat image(number(5), number(4), CV_8UC1);
    std::vector<cv::Point2f> points(params.n_landmarks);
    while (std::fread(image.data, image.total(), 1, stdin) == 1 &&
           std::fread(points.data(), sizeof(cv::Point2f) * points.size(), 1, stdin) == 1) {
        facemark->addTrainingSample(image, points);
    }
    facemark->training();
}
