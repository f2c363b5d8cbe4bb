from fractions import Fraction

from tests.plain.graph_realization import entropy, read_graph


def score(parameters, certificate):
    check = proves if certificate["mapping"] else refutes
    return Fraction(check(parameters, certificate))


def refutes(parameters, certificate):
    graph = read_graph(parameters, certificate)
    if graph is None:
        return False

    def total(terms):
        return sum(
            count * entropy(graph, parameters["parties"], [ord(c) - ord("A") for c in name])
            for name, count in terms.items()
        )

    return total(parameters["lhs"]) < total(parameters["rhs"])


def proves(parameters, certificate):
    mapping, left = certificate["mapping"], list(parameters["lhs"].items())
    right = [name for name, count in parameters["rhs"].items() for _ in range(count)]
    if certificate["edges"] or certificate["bulk_vertices"] or certificate["rows"]:
        return False
    if len(mapping) != 2 ** len(left):
        return False
    if any(len(image) != len(right) or set(image) - set("01") for image in mapping):
        return False
    for letter in "ABCDEFG"[: parameters["parties"]] + "O":
        point = sum(2**bit for bit, (name, _) in enumerate(left) if letter in name)
        if mapping[point] != "".join("1" if letter in name else "0" for name in right):
            return False
    return all(
        sum(a != b for a, b in zip(image, mapping[point ^ 2**bit], strict=True)) <= allowed
        for point, image in enumerate(mapping)
        for bit, (_, allowed) in enumerate(left)
    )
