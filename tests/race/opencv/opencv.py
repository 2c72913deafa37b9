"""OpenCV's side of the race. See sides.mjs for what it is asked."""

import json
import sys
import time
from collections import defaultdict
from typing import Any, Callable

import cv2
import numpy as np

RUNS = 8
TYPES = {'u8': np.uint8, 'i8': np.int8, 'u16': np.uint16, 'i16': np.int16, 'i32': np.int32, 'f32': np.float32}


def read(argument: Any) -> Any:
    if not isinstance(argument, dict):
        return argument
    shape = argument['shape']
    return np.fromfile(argument['file'], TYPES[argument['type']]).reshape(shape[1::-1] + shape[2:])


def load(lines: list[str], arguments: dict[str, Any], result: str) -> Callable[[], float]:
    """`out` and the entries of `t` hold the last run's arrays, so that OpenCV need not allocate."""
    scope = {**vars(cv2), 'np': np, 'out': None, 't': defaultdict(lambda: None)}
    scope.update({name: read(argument) for name, argument in arguments.items()})
    code = compile('\n'.join([*lines[:-1], f'out = {lines[-1]}']), 'job', 'exec')

    def run() -> float:
        start = time.perf_counter()
        exec(code, scope)
        return 1000 * (time.perf_counter() - start)

    run()
    np.asarray(scope['out'], np.float64).tofile(result)
    return run


cv2.setNumThreads(1)
for line in sys.stdin:
    request = json.loads(line)
    try:
        if 'load' in request:
            job = load(request['lines'], request['arguments'], request['result'])
            answer = {'version': f'OpenCV {cv2.__version__}'}
        else:
            answer = {'ms': min(job() for _ in range(RUNS))}
    except Exception as error:
        answer = {'error': str(error)}
    print(json.dumps(answer), flush=True)
