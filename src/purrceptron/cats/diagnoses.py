"""Diagnoses for this course's own exercises. Each is released as source, so it imports nothing."""


def layer_where_it_starts(right: dict[str, bool]) -> str:
    """A backward pass runs from the last layer down, so the highest wrong one is the source."""
    gradients = [label for label in right if label[:2] in ("dW", "db") and label[2:].isdigit()]
    layers = {label: int(label[2:]) for label in gradients}
    wrong = [layer for label, layer in layers.items() if not right[label]]
    if not wrong:
        return ""
    start, depth = max(wrong), max(layers.values())
    if start == depth:
        return f"With {depth} layers, the error starts at layer {start}, the output layer."
    above = ", ".join(f"`{label}`" for label, layer in layers.items() if layer > start)
    return f"With {depth} layers, {above} are right; the error starts at layer {start}."
