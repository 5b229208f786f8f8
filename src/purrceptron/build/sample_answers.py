"""Generated answers to lesson 2's written question, as varied as a class's."""

import base64
import io
import random
from math import log
from typing import Any, NamedTuple

from PIL import Image, ImageDraw


class Written(NamedTuple):
    text: str  # empty where the question is left alone
    attachments: dict[str, Any] | None = None


# For each part of the question: right ways to answer it, and wrong ones.
_BOTH_NUMBERS = (
    [
        "Accuracy only asks which side of 0.5 a prediction is on, but the cost also measures how "
        "sure it was.",
        "There is no bug. A wrong answer at 0.6 and a wrong answer at 0.999 count the same for "
        "accuracy, and the second costs far more.",
        r"The loss for a non-cat is $-\log(1 - a)$, which keeps growing as $a \to 1$, while "
        r"accuracy only checks whether $a > 0.5$.",
        "It gets the *same* pictures wrong, only with **more confidence**, and the `cost` "
        "punishes that where counting does not.",
        "One number counts mistakes and the other weighs them by how confident they were.",
    ],
    [
        "The cost is measured on the training set and the accuracy on the validation set, so they "
        "need not agree.",
        "The accuracy is rounded, so it is too coarse to be trusted.",
        "The cost adds up over the steps, so ten times as many steps make it larger.",
    ],
)
_THE_WEIGHTS = (
    [
        "Once every training picture is right, the only way left to lower the training cost is "
        "to make the weights bigger, so gradient descent keeps stretching them.",
        "The weights go on growing in about the same direction, because that pushes each "
        "training probability closer to its label.",
        r"Doubling $w$ and $b$ leaves the boundary $w^T x + b = 0$ where it is, but lowers"
        "\n$$J = -\\frac{1}{m} \\sum_{i=1}^{m} \\log p^{(i)}$$\n"
        "on the training set, so the weights never stop growing.",
        "The sigmoid never quite reaches 0 or 1, so there is always a little gradient, and it "
        "scales the weights up.",
    ],
    [
        "When all the training pictures are right the gradient is zero, so the weights stop "
        "changing.",
        "The learning rate is too high, so the weights jump back and forth over the minimum.",
        "The model is overfitting.",
        "Gradient descent shrinks the weights towards zero, since it has nothing left to learn.",
    ],
)
_THE_HARM = (
    [
        "That would hurt if a shelter passed only the doubtful photos to a person, since none "
        "would look doubtful.",
        "It does harm if you bet on the answers, with stakes set by the probability.",
        "A feeder that opens above 95% would now open for the neighbour's dog.",
        "I would not use its outputs as risks, say in a medical test, where 99% has to mean 99%.",
    ],
    [
        "The harm is that it wastes time and electricity.",
        "It would be bad for sorting photos into cats and others.",
    ],
)
# Several students give each of these, word for word.
_COMMON = (
    "It is overfitting.",
    "Accuracy counts right answers and cost measures confidence, so both can be right.",
    "I don't know.",
)


def sample_answers(model_answer: str, count: int) -> list[Written]:
    """The first is a copy of the model answer, and the second is blank."""
    rng = random.Random(2)
    answers = [Written(model_answer.partition("*Marking:")[0].strip()), Written("")]
    for number in range(2, count):
        if number == 2:
            answer = _with_sketch(_composed(rng))
        elif number % 20 == 19:
            answer = Written("")
        elif number % 8 == 7:
            answer = Written(_COMMON[number // 8 % len(_COMMON)])
        elif number % 8 == 6:
            answer = Written(_reworded(rng.choice([a for a in answers[2:] if _is_long(a)]).text))
        else:
            answer = Written(_composed(rng))
        answers.append(answer)
    return answers[:count]


def _composed(rng: random.Random) -> str:
    skill = rng.choice([1, 1, 0.7, 0.5, 0.2])
    parts = [
        rng.choice(right if rng.random() < skill else wrong)
        for right, wrong in (_BOTH_NUMBERS, _THE_WEIGHTS, _THE_HARM)
    ]
    if rng.random() < 0.2:
        parts.pop(rng.randrange(1, 3))
    if rng.random() < 0.2:
        return "\n".join(f"{n}. {part}".replace("\n", " ") for n, part in enumerate(parts, 1))
    return rng.choice([" ", " ", "\n\n"]).join(parts)


def _is_long(answer: Written) -> bool:
    return len(answer.text) > 100 and not answer.attachments


def _reworded(text: str) -> str:
    return text.replace(", so ", " and therefore ", 1).replace(" the ", " our ", 1) + " I think."


def _with_sketch(text: str) -> Written:
    """The loss of a non-cat against the probability that it was given."""
    sketch = Image.new("RGB", (240, 140), "white")
    pen = ImageDraw.Draw(sketch)
    pen.line([(30, 10), (30, 120), (230, 120)], "black")
    pen.line([(30 + n * 2, 120 + 23 * log(1 - n / 100)) for n in range(100)], "firebrick", 2)
    pen.text((4, 10), "loss", "black")
    pen.text((100, 124), "probability", "black")
    sketch.save(png := io.BytesIO(), "png")
    pasted = {"sketch.png": {"image/png": base64.b64encode(png.getvalue()).decode()}}
    return Written(f"{text}\n\n![The loss of a non-cat](attachment:sketch.png)", pasted)
