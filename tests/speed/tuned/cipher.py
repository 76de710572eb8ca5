alphabet = "abcdefghijklmnopqrstuvwxyz"


def rotate(text, by=13):
    rotated = ""
    for c in text:
        position = alphabet.find(c)
        rotated = rotated + (c if position < 0 else alphabet[(position + by) % 26])
    return rotated


sentence = "pack my box with five dozen liquor jugs! " * 5
for turn in range(1, 6002):
    sentence = rotate(sentence, turn % 26)
print(sentence[:20])
