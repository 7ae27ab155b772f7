"""The frame strip and the Video menu, which appear with a clip or a sequence."""
