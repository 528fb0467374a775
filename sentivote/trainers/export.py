"""A model as two standard files: a tokenizer for raw text, and an ONNX graph that gives probabilities."""

import json
import re
from html.entities import codepoint2name
from pathlib import Path

import numpy as np
import onnx
from tokenizers import Regex, Tokenizer, normalizers

from sentivote.errors import SentivoteError
from sentivote.inference.graph import Graph
from sentivote.inference.onnx_engine import open_session
from sentivote.inference.task import sample_texts
from sentivote.sentiment import LABELS, Floats
from sentivote.text import PLAIN_QUOTES, TAG
from sentivote.trainers.base import OnnxParts
from sentivote.trainers.calibration import calibration_layer
from sentivote.trainers.model import TrainedStudent
from sentivote.trainers.tokens import TOKENIZER_FILE
from sentivote.votes import simulated_note

GRAPH_FILE = "model.onnx"
TOLERANCE = 1e-3
_INPUTS = ("input_ids", "attention_mask")
# Each entity costs the tokenizer a pass over the text, so only the usual ones are decoded; "&" goes last.
_ESCAPED = "\"'<>\xa0‘’“”–—…€£°¡¿ßàáâãäçèéêëíîïñóôõöùúûü&"
_HARD_TEXTS = [
    "Ok",
    "<br />",
    "The zip isn’t “good”.<br />Tr&egrave;s d&#233;&ccedil;u &amp; it&#39;s   NOT comfortable 👎",
    "很好吃，但是送得太慢了。 الطعام لذيذ",
]


def write_export(model: TrainedStudent, folder: Path) -> tuple[int, float]:
    """Write both files and check them against `model`. Returns the number of texts and the largest gap."""
    parts = model.student.onnx_parts()
    _for_raw_text(parts.tokenizer).save(str(folder / TOKENIZER_FILE), pretty=False)
    onnx.save(_whole_graph(model, parts), folder / GRAPH_FILE)

    sample = sample_texts()
    batches = [[*_HARD_TEXTS, " ".join(sample[:200])], sample[::4]]
    difference = max(
        np.abs(run_export(folder, texts) - model.predict_proba(texts)).max() for texts in batches
    )
    if not difference <= TOLERANCE:
        raise SentivoteError(
            f"The export's probabilities differ from the model's by up to {difference:.3f}, so it was not "
            "kept. The model is unharmed; score with 'sentivote score'."
        )
    return sum(map(len, batches)), float(difference)


def run_export(folder: Path, texts: list[str]) -> Floats:
    encodings = Tokenizer.from_file(str(folder / TOKENIZER_FILE)).encode_batch(texts)
    arrays = np.array([(each.ids, each.attention_mask) for each in encodings]).swapaxes(0, 1)
    return np.asarray(open_session(folder / GRAPH_FILE).run(None, dict(zip(_INPUTS, arrays, strict=True)))[0])


def _for_raw_text(tokenizer: Tokenizer) -> Tokenizer:
    """A copy that pads, and that does the work of `text.clean` itself."""
    replacements = [
        *((_entity(character), character) for character in _ESCAPED),
        (f"(?i){TAG.pattern}", " "),
        *((chr(curly), chr(plain)) for curly, plain in PLAIN_QUOTES.items()),
        (r"\s+", " "),
    ]
    steps = [normalizers.Replace(Regex(pattern), content) for pattern, content in replacements]
    copy = Tokenizer.from_str(tokenizer.to_str())
    copy.normalizer = normalizers.Sequence([*steps, normalizers.Strip(), *filter(None, [copy.normalizer])])
    copy.enable_padding(pad_token=copy.id_to_token(0))
    return copy


def _entity(character: str) -> str:
    code = ord(character)
    return rf"&(?:{re.escape(codepoint2name.get(code, 'apos'))}|#0*{code}|#(?i:x0*{code:x}));"


def _whole_graph(model: TrainedStudent, parts: OnnxParts) -> onnx.ModelProto:
    graph = Graph()
    ids, mask = map(graph.input, _INPUTS)
    if parts.limit:
        kept = _kept_places(graph, mask, parts.tokenizer, parts.limit)
        ids, mask = (graph("GatherElements", values, kept, axis=1) for values in (ids, mask))

    inner = onnx.compose.add_prefix(parts.graph, "student/", inplace=True)
    if len(inner.graph.input) == 1:
        ids = graph("Where", graph("Greater", mask, 0), ids, -1)
    for value, theirs in zip((ids, mask), inner.graph.input, strict=False):
        graph.model.graph.node.append(onnx.helper.make_node("Identity", [value], [theirs.name]))
    graph.model.graph.node.extend(inner.graph.node)
    graph.model.graph.initializer.extend(inner.graph.initializer)
    graph.model.ClearField("opset_import")
    graph.model.opset_import.extend(inner.opset_import)

    weights, bias = calibration_layer(model.manifest["calibration"], model.classes)
    graph.output(
        "probabilities", graph("Softmax", graph("Add", graph("MatMul", "student/logits", weights), bias))
    )
    simulated = model.manifest["simulated"]
    properties = {"classes": json.dumps(LABELS), "digest": model.digest, "simulated": json.dumps(simulated)}
    onnx.helper.set_model_props(graph.model, properties)
    graph.model.doc_string = " ".join(simulated_note(simulated))
    return graph.model


def _kept_places(graph: Graph, mask: str, tokenizer: Tokenizer, limit: int) -> str:
    """(texts, up to limit): where the start and the end of each text stand, as `inference.Tokenizer` cuts."""
    room = limit - tokenizer.num_special_tokens_to_add(is_pair=False)
    head = tokenizer.encode("a").sequence_ids.index(0) + room // 4
    width = graph("Min", graph("Squeeze", graph("Shape", mask, start=1)), limit)
    places = graph("Range", 0, width, 1)
    excess = graph("Max", graph("Sub", graph("ReduceSum", mask, [1]), limit), 0)
    return graph("Add", places, graph("Where", graph("Less", places, head), 0, excess))
