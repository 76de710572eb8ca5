NUMBER, PLUS, TIMES, OPEN, CLOSE = range(5)


def kind_of(c):
    match c:
        case "+":
            return PLUS
        case "*":
            return TIMES
        case "(":
            return OPEN
        case ")":
            return CLOSE
    return NUMBER


class Parser:
    def __init__(self, text):
        self.tokens = [{"kind": kind_of(c), "text": c} for c in text]
        self.position = 0

    def accept(self, kind):
        if self.position >= len(self.tokens) or self.tokens[self.position]["kind"] != kind:
            return False
        self.position += 1
        return True

    def atom(self):
        if self.accept(OPEN):
            value = self.sum()
            self.accept(CLOSE)
            return value
        self.position += 1
        return int(self.tokens[self.position - 1]["text"])

    def product(self):
        value = self.atom()
        while self.accept(TIMES):
            value = value * self.atom() % 9973
        return value

    def sum(self):
        value = self.product()
        while self.accept(PLUS):
            value += self.product()
        return value


formula = "(1+2*3)*(4+5*(6+7))+8*9+" * 20 + "1"
print(sum(Parser(formula).sum() for _ in range(1200)))
