"""The other end of `Worker`, for contenders whose programs are Python."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any


def sample(run: Callable[[], object], seconds: float, batch: int) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(batch):
            run()
        times.append((time.perf_counter() - start) / batch)
    return times


def serve(worker: object) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        reply: dict[str, Any]
        try:
            reply = {"result": getattr(worker, request.pop("action"))(**request)}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), flush=True)
