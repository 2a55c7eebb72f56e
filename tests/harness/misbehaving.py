"""A method that speaks the protocol by hand, and misbehaves as its first argument says."""

import json
import os
import subprocess
import sys
import time

fault = sys.argv[1]


def send(**message):
    print(json.dumps(message), flush=True)


print("a print before anything")
send(type="ready", protocol=99 if fault == "version" else 1)
task = sys.stdin.readline()
print(task, file=sys.stderr)
if fault == "crash":
    os.abort()
if fault == "hang":
    with open("pids", "w") as pids:
        print(os.getpid(), subprocess.Popen(["sleep", "600"]).pid, file=pids)
    time.sleep(600)
if fault == "memory":
    hoard = []
    for _ in range(100):
        hoard.append(b"x" * 20_000_000)
        time.sleep(0.02)
if fault == "slow":
    time.sleep(0.3)
if fault == "flaky" and not os.path.exists("mended"):
    sys.exit(3)
send(type="solved", loss=0.5)
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "save":
        send(type="saved")
    else:
        value = {"nan": [float("nan")], "shape": [0, 0]}.get(fault, [json.loads(task)["seed"]])
        send(type="values", values=[value] * len(message["points"]))
