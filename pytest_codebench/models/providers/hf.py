"""A local transformers model. Requests that wait together are generated as one batch."""

import logging
import threading
import time
from bisect import bisect_left
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.provider import (
    Provider,
    Reply,
    Request,
    Unavailable,
    require_extra,
)
from pytest_codebench.models.providers.stopping import COMPLETION_TOKENS, cut_at_stop
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.store import content_key
from pytest_codebench.text import shorten

logger = logging.getLogger(__name__)

_DEFAULT_CONCURRENCY = 8
# After each stretch of so many tokens, the replies that have ended leave the batch.
_STRETCH_TOKENS = 16
# How long a batch waits for more requests, and how often a thread looks for its reply.
_GATHER_SECONDS = 0.2
_POLL_SECONDS = 0.05
# Stands for the context window of a model that states none.
_UNLIMITED = 2**31
# Hexadecimal digits of a key that fit in torch's seed.
_SEED_DIGITS = 15
_LONGEST_ERROR = 400
# Many CPUs are several times slower in half precision. A larger model would need over 8 GB.
_MOST_PARAMETERS_IN_FLOAT32 = 2_000_000_000
# transformers has renamed its cache. It takes it back under the name that it gave.
_CACHE_NAMES = ("cache", "past_key_values")

Tokens = list[int]


class _Waiting(NamedTuple):
    request: Request
    future: Future[Reply]


class LocalProvider(Provider):
    """The models `hf:NAME`, which are loaded into the controller at the first request.

    Unless the user's settings say which it is, a model with no chat template is a base model.
    """

    def __init__(self, model: str, settings: ModelSettings) -> None:
        require_extra("hf", "torch", "transformers")
        self._name = model
        self._max_tokens = settings.max_tokens or COMPLETION_TOKENS
        self._sampling = _sampling(settings)
        # Extra settings may ask for beam search or the like, which cannot be resumed halfway.
        self._stretch = self._max_tokens if settings.extra else _STRETCH_TOKENS
        self.identity = {
            "model": model,
            "temperature": settings.temperature,
            "max_tokens": self._max_tokens,
            **self._sampling,
        }
        self.concurrency = settings.concurrency or _DEFAULT_CONCURRENCY
        self.retries = 0
        self._weights = _fingerprint(Path(model))
        self._waiting: list[_Waiting] = []
        self._busy = threading.Lock()
        self._loading = threading.Lock()
        self._closed = False
        self._model: Any = None
        self._tokenizer: Any = None
        self._served = model

        if settings.api == "responses":
            raise CodebenchError(f"{settings.source}: a local model has no `responses` API")
        self.is_base_model = settings.api == "completions"
        if settings.api is None:
            try:
                self.is_base_model = not self._loaded_tokenizer().chat_template
            except Exception as error:
                raise self._problem(error) from None
        # A base model's stop sequences come with each request.
        self._chat_stops = tuple(settings.stop or ())
        if self.is_base_model:
            self.identity["endpoint"] = "completions"
        elif settings.stop:
            self.identity["stop"] = settings.stop

    def context(self, request: Request) -> object:
        if self.is_base_model:
            return self._weights, request.stop
        return self._weights

    def prepare(self) -> None:
        with self._loading:
            self._check_open()
            if self._model is None:
                try:
                    self._load()
                except Exception as error:
                    raise self._problem(error) from None

    def reply(self, request: Request) -> Reply:
        mine: Future[Reply] = Future()
        self._waiting.append(_Waiting(request, mine))
        # Whichever thread gets the model serves everybody who waits, and the others return at once.
        while not mine.done():
            if self._busy.acquire(timeout=_POLL_SECONDS):
                try:
                    if not mine.done():
                        self._serve()
                finally:
                    self._busy.release()
        return mine.result()

    def close(self) -> None:
        self._closed = True
        # torch aborts the process if the interpreter ends in the middle of a step.
        if self._model is not None:
            with self._busy:
                self._model = None

    def _serve(self) -> None:
        """Generate the replies to all the requests that wait, and hand each to its thread."""
        time.sleep(_GATHER_SECONDS)
        # Other threads may append meanwhile, so the list is neither copied nor cleared.
        batch = [self._waiting.pop(0) for _ in range(len(self._waiting))]
        logger.debug("generating a batch of %d with %r", len(batch), self._name)
        try:
            self.prepare()
            replies = self._generate([waiting.request for waiting in batch])
        except (Unavailable, CodebenchError) as error:
            for waiting in batch:
                waiting.future.set_exception(error)
        except Exception as error:
            for waiting in batch:
                waiting.future.set_exception(self._problem(error))
        else:
            for waiting, reply in zip(batch, replies, strict=True):
                waiting.future.set_result(reply)

    def _problem(self, error: Exception) -> CodebenchError:
        one_line = " ".join(str(error).split())
        return CodebenchError(f"hf:{self._name}: {shorten(one_line, _LONGEST_ERROR)}")

    def _loaded_tokenizer(self) -> Any:
        if self._tokenizer is None:
            import transformers

            transformers.utils.logging.set_verbosity_error()
            transformers.utils.logging.disable_progress_bar()
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(self._name)
        return self._tokenizer

    def _load(self) -> None:
        logger.info("loading the model %r", self._name)
        import torch
        import transformers

        if not self._loaded_tokenizer().chat_template and not self.is_base_model:
            raise ValueError("it has no chat template; leave `api` out, to ask it as a base model")
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        model = transformers.AutoModelForCausalLM.from_pretrained(self._name, dtype="auto")
        if device == "cpu" and model.num_parameters() <= _MOST_PARAMETERS_IN_FLOAT32:
            model = model.float()
        self._served = _with_commit(self._name)
        self._model = model.to(device).eval()

    def _generate(self, requests: list[Request]) -> list[Reply]:
        """A reply to each request. A prompt that fills the context window gets an empty one."""
        import torch

        self._check_open()
        prompts = [self._encode(request) for request in requests]
        stops = [request.stop or self._chat_stops for request in requests]
        window = getattr(self._model.config, "max_position_embeddings", None) or _UNLIMITED
        limits = [min(self._max_tokens, window - len(prompt)) for prompt in prompts]
        replies = [Reply("", "truncated") for _ in prompts]
        # Seeded by what is asked: a fixed seed would give a task's later samples the same luck.
        key = content_key([(request.messages, request.sample) for request in requests])
        torch.manual_seed(int(key[:_SEED_DIGITS], 16))

        # A batch has one limit, so prompts that leave less room in the window go on their own.
        for limit in {limit for limit in limits if limit > 0}:
            rows = [row for row in range(len(prompts)) if limits[row] == limit]
            written = self._run_batch(
                [prompts[row] for row in rows], [stops[row] for row in rows], limit
            )
            for row, tokens in zip(rows, written, strict=True):
                replies[row] = cut_at_stop(self._decode(prompts[row], tokens), stops[row])
        return replies

    def _encode(self, request: Request) -> Tokens:
        if self.is_base_model:
            return list(self._tokenizer(request.messages[-1].content)["input_ids"])
        turns = [{"role": m.role, "content": m.content} for m in request.messages]
        encoded = self._tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_dict=True
        )
        return list(encoded["input_ids"])

    def _end_tokens(self) -> Tokens:
        """The tokens that end a reply, by the model's settings and by its tokenizer."""
        stated = self._model.generation_config.eos_token_id
        if not isinstance(stated, list):
            stated = [stated]
        return [token for token in (*stated, self._tokenizer.eos_token_id) if token is not None]

    def _run_batch(
        self, prompts: list[Tokens], stops: Sequence[Sequence[str]], limit: int
    ) -> list[Tokens]:
        """Up to `limit` tokens after each prompt, and none past the first of its `stops`.

        transformers goes on computing every row of a batch until the longest has ended. So this
        generates in stretches, and drops the rows that have ended after each.
        """
        import torch

        device = self._model.device
        end_tokens = self._end_tokens()
        pad_token = end_tokens[0]
        # The prompts are padded on the left, to one width.
        width = max(map(len, prompts))
        padded = [[pad_token] * (width - len(prompt)) + prompt for prompt in prompts]
        sequences = torch.tensor(padded, device=device)
        prompt_starts = torch.tensor([[width - len(prompt)] for prompt in prompts], device=device)

        # For each row of `sequences`, which prompt it continues.
        active = list(range(len(prompts)))
        written: list[Tokens] = [[] for _ in prompts]
        caches: dict[str, Any] = {}
        while active and sequences.shape[1] < width + limit:
            length = sequences.shape[1]
            is_not_padding = torch.arange(length, device=device) >= prompt_starts[active]
            output = self._model.generate(
                sequences,
                attention_mask=is_not_padding.long(),
                max_new_tokens=min(width + limit - length, self._stretch),
                eos_token_id=end_tokens,
                pad_token_id=pad_token,
                stopping_criteria=[self._raise_if_stopped],
                return_dict_in_generate=True,
                **caches,
                **self._sampling,
            )
            unfinished_rows = []
            for row, tokens in enumerate(output.sequences[:, width:].tolist()):
                index = active[row]
                end = self._end_of_stop(prompts[index], tokens, stops[index])
                written[index] = tokens[:end]
                if end is None and set(end_tokens).isdisjoint(tokens):
                    unfinished_rows.append(row)

            caches = {name: value for name, value in output.items() if name in _CACHE_NAMES}
            if 0 < len(unfinished_rows) < len(active):
                for cache in caches.values():
                    cache.reorder_cache(torch.tensor(unfinished_rows, device=device))
            sequences = output.sequences[unfinished_rows]
            active = [active[row] for row in unfinished_rows]
        return written

    def _end_of_stop(self, prompt: Tokens, written: Tokens, stops: Sequence[str]) -> int | None:
        """How many of the tokens it takes to reach a stop sequence. None if they reach none."""

        def has_stop(count: int) -> bool:
            text = self._text_after(prompt, written[:count])
            return any(stop in text for stop in stops)

        if not stops or not has_stop(len(written)):
            return None
        return bisect_left(range(len(written)), True, key=has_stop)

    def _text_after(self, prompt: Tokens, written: Tokens) -> str:
        decode = partial(
            self._tokenizer.decode, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        if not self.is_base_model:
            return str(decode(written))
        # Some tokenizers drop the space at the start of a text, where it may be part of an indent.
        return str(decode(prompt + written)).removeprefix(decode(prompt))

    def _decode(self, prompt: Tokens, written: Tokens) -> Reply:
        """The reply up to the first end token. With none, it was cut off at the limit."""
        reply = Reply(
            "",
            "truncated",
            served=self._served,
            input_tokens=len(prompt),
            output_tokens=len(written),
        )
        end_tokens = self._end_tokens()
        end = next((index for index, token in enumerate(written) if token in end_tokens), None)
        if end is not None:
            reply.finish = "stop"
            reply.output_tokens = end + 1
        reply.text = self._text_after(prompt, written[:end])
        return reply

    def _raise_if_stopped(self, *_: object, **__: object) -> bool:
        """A stopping criterion, which transformers calls after each token. It stops no row."""
        self._check_open()
        return False

    def _check_open(self) -> None:
        if self._closed:
            raise Unavailable("the run was stopped")


def _sampling(settings: ModelSettings) -> dict[str, Any]:
    """The arguments of `generate` that choose the tokens."""
    if settings.temperature <= 0:
        return {"do_sample": False, **settings.extra}
    return {
        "do_sample": True,
        "temperature": settings.temperature,
        # transformers would otherwise keep only the 50 likeliest tokens.
        "top_k": 0,
        "top_p": settings.top_p or 1.0,
        **settings.extra,
    }


def _fingerprint(folder: Path) -> list[tuple[str, int, int]] | None:
    """The name, size and time of each file, if the model is a folder.

    Such a model may be trained further under the same name, and its stored replies are then stale.
    """
    if not folder.is_dir():
        return None
    files = []
    for path in sorted(folder.iterdir()):
        if path.is_file():
            stat = path.stat()
            files.append((path.name, stat.st_size, stat.st_mtime_ns))
    return files


def _with_commit(name: str) -> str:
    """`NAME@COMMIT` for a model that has been loaded from the hub. A folder has no commit."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return name
    # The hub's cache keeps a model's files in `snapshots/COMMIT/`.
    config = try_to_load_from_cache(name, "config.json")
    return f"{name}@{Path(config).parent.name}" if isinstance(config, str) else name
