"""Reading rows as SymPy rationals, and comparing SymPy's real numbers with them."""

from sympy import Rational, logcombine


def read_rows(certificate):
    return [[Rational(entry) for entry in row] for row in certificate["rows"]]


def read_milestones(certificate):
    """The three parts of a final certificate, or None if its header is wrong."""
    header, *rows = read_rows(certificate) or [[]]
    if len(header) != 3 or sum(header) != len(rows):
        return None
    if not all(count.is_Integer and count > 0 for count in header):
        return None
    first, second, _ = header
    return rows[:first], rows[first : first + second], rows[first + second :]


def value(number):
    """Exact for a rational, and otherwise to many more digits than a certificate can hold."""
    number = logcombine(number).doit()
    return number if number.is_Rational else Rational(number.evalf(120))


def encloses(row, number, width):
    return len(row) == 2 and row[1] - row[0] <= width and row[0] <= value(number) <= row[1]
