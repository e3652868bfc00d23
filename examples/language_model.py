"""A language model as a player, through any endpoint with OpenAI's chat interface.

export OPENAI_BASE_URL=http://127.0.0.1:8080/v1 MODEL=my-model   # and OPENAI_API_KEY, if it needs one
python -m agents.evaluate examples/language_model.py --positions 200 --log my-model.jsonl
"""

import json
import os
import time
import urllib.request

import numpy as np

from agents.words import position_text, read_move, rules_text
from general_env import Agent

URL, MODEL = f"{os.environ['OPENAI_BASE_URL'].rstrip('/')}/chat/completions", os.environ["MODEL"]
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', '')}"}
OPTIONS = json.loads(os.environ.get("MODEL_OPTIONS", '{"temperature": 0}'))  # They go into each request.
SECONDS = float(os.environ.get("MODEL_SECONDS", "300"))  # The longest wait for one answer.
PAUSES = (0.1, 2, 10, 30)  # Between the tries of a request.
TRIES = 3  # At a legal move.
QUESTION = "Which of the legal moves is best? You may think first, but end with that move, on a line of its own."


def chat(messages):
    """The model's next message. If the endpoint stays away, the error stops the scoring, which --log can carry on."""
    body = json.dumps({"model": MODEL, "messages": messages} | OPTIONS)
    request = urllib.request.Request(URL, body.encode(), HEADERS)
    pauses = list(PAUSES)
    while True:
        try:
            with urllib.request.urlopen(request, timeout=SECONDS) as response:
                return json.load(response)["choices"][0]["message"]["content"] or ""
        except OSError as error:
            if not pauses or getattr(error, "code", None) in (400, 401, 403, 404):  # Waiting would not help.
                raise
            time.sleep(pauses.pop(0))


def move(game, observation):
    messages = [
        {"role": "system", "content": rules_text(game)},
        {"role": "user", "content": f"{position_text(game, observation)}\n\n{QUESTION}"},
    ]
    for _ in range(TRIES):
        answer = chat(messages)
        try:
            return read_move(game, observation, answer.strip().rpartition("\n")[2].rpartition(":")[2])
        except ValueError as error:
            messages += [{"role": "assistant", "content": answer}, {"role": "user", "content": f"{error}. Try again."}]
    return -1  # No legal move, which the score counts.


class LanguageModel(Agent):
    def act(self, observation, mask, rng):
        positions = ({key: values[index] for key, values in observation.items()} for index in range(len(mask)))
        return np.array([move(self.game, position) for position in positions])


agent = LanguageModel
