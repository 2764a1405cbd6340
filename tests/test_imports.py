"""No module needs itself, through however many others, even by an import inside a function."""

import grimp
import networkx as nx

PACKAGES = ("socialrec", "labeling", "scoring", "recommendations")


def test_imports_have_no_cycle():
    imports = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    graph = nx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    assert [sorted(cycle) for cycle in nx.strongly_connected_components(graph) if len(cycle) > 1] == []
