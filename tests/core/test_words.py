import pickle

import pytest

from workbench.io.schemes import scheme_from_dict, scheme_to_dict
from workbench.io.text import counted

TEXT = "$A_face, this $face, $Faces: a surface in face.jpg for $5"


@pytest.mark.parametrize(
    ("words", "start", "three"),
    [
        ({"face": True}, "A face, this face, Faces", "3 faces"),
        ({}, "An object, this object, Objects", "3 objects"),
        ({"object": "urchin"}, "One urchin, this urchin, Objects", "3 objects"),
        ({"object": "tooth", "plural": "teeth"}, "One tooth, this tooth, Teeth", "3 teeth"),
        ({"object": "$faces", "plural": "æg"}, "One $faces, this $faces, Æg", "3 æg"),
    ],
)
def test_a_users_word_is_used_only_as_it_was_given(words, start, three):
    scheme = scheme_from_dict({"points": 3, "face": False, **words})
    assert scheme_from_dict(scheme_to_dict(scheme)) == scheme
    assert scheme.worded(TEXT) == f"{start}: a surface in face.jpg for $5"
    assert counted(3, pickle.loads(pickle.dumps(scheme.noun))) == three


def test_our_own_words_are_counted():
    counts = [counted(2, word) for word in ("photo", "copy", "key", "box")]
    assert counts == ["2 photos", "2 copies", "2 keys", "2 boxes"]
