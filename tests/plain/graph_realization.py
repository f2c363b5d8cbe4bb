from fractions import Fraction
from itertools import combinations

import networkx


def read_graph(parameters, certificate):
    """The merged graph, or None if it is misshapen or has too many bulk vertices."""
    bulk = certificate["bulk_vertices"]
    if certificate["rows"] or certificate["mapping"] or bulk > parameters["max_bulk_vertices"]:
        return None
    graph = networkx.empty_graph(parameters["parties"] + 1 + bulk)
    for edge in certificate["edges"]:
        u, v, weight = edge["u"], edge["v"], Fraction(edge["weight"])
        if u not in graph or v not in graph or weight < 0:
            return None
        if u != v and weight:
            before = graph.get_edge_data(u, v, {"capacity": 0})["capacity"]
            graph.add_edge(u, v, capacity=before + weight)
    return graph


def entropy(graph, parties, region):
    network = graph.copy()
    for vertex in range(parties + 1):
        # An edge with no capacity is unbounded.
        network.add_edge(vertex, "source" if vertex in region else "sink")
    return networkx.maximum_flow_value(network, "source", "sink")


def entropies(graph, parties):
    return [
        entropy(graph, parties, region)
        for size in range(1, parties + 1)
        for region in combinations(range(parties), size)
    ]


def score(parameters, certificate):
    graph = read_graph(parameters, certificate)
    if graph is None or not 0 < graph.number_of_edges() <= parameters["max_edges"]:
        return Fraction(0)
    target, floor = list(map(Fraction, parameters["target"])), parameters["floor"]
    found = entropies(graph, parameters["parties"])
    matched = sum(a == b for a, b in zip(found, target, strict=True))
    if matched == len(target):
        return Fraction(1)
    return Fraction(max(matched - floor, 0), len(target) - floor) ** 2 / 2
