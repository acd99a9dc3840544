"""Makes a long list of values in an expression one value, as DuckDB sets memory aside for each."""

import json
from collections.abc import Callable

from pipelines.sources.tables.operands import column_name, evident_kind
from pipelines.sources.tables.spellings import Kind
from pipelines.warehouse.database import ParseTree, literal

Parse = Callable[[str], ParseTree]

_LONG = 100
_CHAINS = {
    "CONJUNCTION_OR": ("COMPARE_EQUAL", "0 in (0)"),
    "CONJUNCTION_AND": ("COMPARE_NOTEQUAL", "0 not in (0)"),
}


def gather_chain(node: ParseTree, parse: Parse) -> None:
    """Turn a long `a = 1 or a = 2 ...` into `a in (1, 2, ...)`, and likewise `!=` and `and`."""
    if node["type"] not in _CHAINS:
        return
    comparison, template = _CHAINS[node["type"]]
    alike: dict[object, list[ParseTree]] = {}
    for term in node["children"]:
        is_link = term["type"] == comparison and _is_plain(term["right"])
        if is_link and (name := column_name(term["left"])):
            kind = evident_kind(term["right"])
            alike.setdefault((name, kind and kind.noun), []).append(term)
    for terms in alike.values():
        if len(terms) >= _LONG:
            gathered = parse(template)
            test = gathered if gathered["type"] == "COMPARE_IN" else gathered["children"][0]
            test["children"] = [terms[0]["left"], *(term["right"] for term in terms)]
            replaced = set(map(id, terms))
            others = [term for term in node["children"] if id(term) not in replaced]
            node["children"] = [gathered, *others]


def pack_list(node: ParseTree, kind: Kind | None, parse: Parse) -> bool:
    """Turn a long `in` list, of values of one kind, into a search of one value, if it can be."""
    sought, *listed = node["children"]
    if len(listed) < _LONG or not all(map(_is_plain, listed)):
        return False
    sql_type = kind.sql_type if kind else "varchar"
    values = literal(json.dumps([member["literal"]["text"] for member in listed]))
    node.clear()
    node.update(parse(f"list_contains({values}::json::{sql_type}[], 0::{sql_type})"))
    node["arguments"][1]["expression"]["child"] = sought
    return True


def _is_plain(node: ParseTree) -> bool:
    return node.get("literal", {}).get("kind") in ("STRING", "INTEGER", "NUMERIC")
