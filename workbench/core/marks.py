"""What a person says of a frame. Its face carries that among its extras, on whatever track."""

REST = "marked_rest"
BLINK = {side: f"marked_blink_{side}" for side in ("subject_right", "subject_left")}
MARK_KEYS = (REST, *BLINK.values())
# The values. An added blink is a frame with START and the frames with YES that follow it.
START, YES, NO = "start", "yes", "no"
