"""From the boxes of a form, on a page or in Discord, to a command and its values."""

from ledger.commands.syntax import parser
from ledger.commands.syntax.line import Request
from ledger.errors import Refused, quoted
from ledger.fields import Field, Someone, Switch, whole_number
from ledger.hosting.viewer import Viewing

Filled = dict[str, bool | str | list[str] | dict[str, str]]
"""What a form's fields hold, by name. A character is their id, or else a name that was typed."""


def filled_in(viewing: Viewing, name: str, filled: Filled) -> Request:
    if (command := parser.lookup(viewing.call, name)) is None:
        raise Refused(f"There is no command {quoted(name)}", "Load the page again.")
    params = {param.name: param for param in parser.params(viewing.call, command)}
    values: dict[str, object] = {}
    inner = command.form.nested
    if inner and (others := {key: given for key, given in filled.items() if key not in params}):
        values[inner] = filled_in(viewing, inner, others).spellings[0]
        filled = {key: given for key, given in filled.items() if key not in others}
    for key, given in filled.items():
        if key not in params or key not in command.keywords:
            raise Refused(f"There is no field {quoted(key)}", "Load the page again.")
        field = params[key].field
        if isinstance(given, dict) and command.form.number_each and key == command.own[0].name:
            number = command.own[1].field
            values[key] = {
                _value(field, id): _value(number, own)
                for ids, own in given.items()
                for id in ids.split()
            }
        elif field.many:
            values[key] = [
                _value(field, part) for part in (given if isinstance(given, list) else [given])
            ]
        else:
            values[key] = _value(
                field, given[0] if isinstance(given, list) and len(given) == 1 else given
            )
    return Request(name, [values])


def _value(field: Field, given: object) -> object:
    if isinstance(field, Switch):
        return bool(given)
    if not isinstance(given, str):
        raise Refused("That field takes one value", "Load the page again.")
    is_id = isinstance(field, Someone) and given.isdecimal()
    return whole_number(given) if is_id else field.parse(given)
