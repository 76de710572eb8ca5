def count_tokens(text):
    tokens = digits = 0
    in_word = False
    for c in text:
        if c in (" ", ","):
            in_word = False
        else:
            if not in_word:
                tokens += 1
            in_word = True
            if "0" <= c <= "9":
                digits += 1
    return tokens + digits


source = "let total 42, plus 1977 over nine, " * 1000
print(sum(count_tokens(source) for _ in range(80)))
