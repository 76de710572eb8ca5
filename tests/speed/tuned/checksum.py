table = []
for n in range(256):
    for _ in range(8):
        n = 0xEDB88320 ^ (n >> 1) if n & 1 else n >> 1
    table.append(n)


def crc(data):
    state = 0xFFFFFFFF
    for byte in data:
        state = table[(state ^ byte) & 0xFF] ^ (state >> 8)
    return state ^ 0xFFFFFFFF


message = b"a message of some length " * 400
print(sum(crc(message) for _ in range(400)))
