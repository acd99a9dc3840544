"""A real `recsys ui`, and the questions that its pages ask of it."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import requests

from pipelines.warehouse.database import DatabaseError
from tests.helpers import RECSYS

PATIENCE = 240
_PLACE = {"repositoryLocationName": "pipelines.definitions", "repositoryName": "__repository__"}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError, DatabaseError, LookupError):
            if found := condition():
                return found
        time.sleep(0.5)
    raise TimeoutError


class Served:
    def __init__(self, home, *studies):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        self.http = requests.Session()
        self.http.trust_env = False
        self.process = subprocess.Popen(
            [*RECSYS, "ui", *studies, "--home", home, "--port", str(port)],
            env=os.environ | {"no_proxy": "127.0.0.1"},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # so that a test can signal it as a terminal would
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
        )

    def __enter__(self):
        wait_for(lambda: self.process.poll() is not None or self.ask("{ version }"))
        assert self.process.poll() is None, self.process.stdout.read()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def ask(self, query, **variables):
        body = {"query": query, "variables": variables}
        reply = self.http.post(f"{self.address}/graphql", json=body).json()
        assert "errors" not in reply, reply
        return next(iter(reply["data"].values()))

    def assets(self, study, fields):
        nodes = self.ask("{ assetNodes { assetKey { path } " + fields + " } }")
        paths = ((node["assetKey"]["path"], node) for node in nodes)
        return {name: node for (owner, name), node in paths if owner == study}

    def stale(self, study):
        """Return the assets that are stale or were never made."""
        nodes = self.assets(study, "staleStatus")
        return {name for name, node in nodes.items() if node["staleStatus"] != "FRESH"}

    def figures(self, study, name):
        """Return the numbers and texts of an asset's latest materialisation."""
        found = self.ask(
            """query($path: [String!]!) { assetNodes(assetKeys: [{path: $path}]) {
                assetMaterializations(limit: 1) { metadataEntries { label
                    ... on FloatMetadataEntry { floatValue } ... on IntMetadataEntry { intValue }
                    ... on TextMetadataEntry { text } } } } }""",
            path=[study, name],
        )
        entries = found[0]["assetMaterializations"][0]["metadataEntries"]
        return {entry.pop("label"): next(iter(entry.values()), None) for entry in entries}

    def check(self, study, name="results"):
        """Return the status and the text of an asset's first check."""
        found = self.ask(
            """query($path: [String!]!) { assetNodes(assetKeys: [{path: $path}]) {
                assetChecksOrError { ... on AssetChecks { checks {
                    executionForLatestMaterialization { status evaluation { description } }
            } } } } }""",
            path=[study, name],
        )
        last = found[0]["assetChecksOrError"]["checks"][0]["executionForLatestMaterialization"]
        return (last["status"], (last["evaluation"] or {}).get("description")) if last else ("", "")

    def automation(self):
        """Return each sensor's and schedule's status and last tick."""
        state = "status ticks(limit: 1, statuses: [SKIPPED, FAILURE]) { status error { message } }"
        found = self.ask(
            "{ repositoriesOrError { ... on RepositoryConnection { nodes { "
            f"sensors {{ name state: sensorState {{ {state} }} }} "
            f"schedules {{ name cronSchedule state: scheduleState {{ {state} }} }} }} }} }} }}"
        )["nodes"][0]
        return {one["name"]: one | one["state"] for one in found["sensors"] + found["schedules"]}

    def tick(self, schedule):
        """Evaluate a schedule now."""
        return self.ask(
            """mutation($which: ScheduleSelector!, $now: Float!) {
                scheduleDryRun(selectorData: $which, timestamp: $now) { ... on DryRunInstigationTick
                    { evaluationResult { skipReason runRequests { runKey } } } } }""",
            which=_PLACE | {"scheduleName": schedule},
            now=time.time(),
        )["evaluationResult"]

    def runs(self, study):
        """Return the statuses of a study's runs by id, oldest first."""
        found = self.ask(
            """query($job: String!) { runsOrError(filter: {pipelineName: $job})
                { ... on Runs { results { id status } } } }""",
            job=f"refresh_{study}",
        )
        return {run["id"]: run["status"] for run in reversed(found["results"])}

    def materialise(self, study, *names):
        """Run some assets or all, and return what failed."""
        selection = [{"path": [study, name]} for name in names] or None
        selector = _PLACE | {"jobName": f"refresh_{study}", "assetSelection": selection}
        launched = self.ask(
            """mutation($selector: JobOrPipelineSelector!) {
                launchRun(executionParams: {selector: $selector})
                    { ... on LaunchRunSuccess { run { id } } ... on Error { message } } }""",
            selector=selector,
        )
        run = launched["run"]["id"]
        wait_for(lambda: self.runs(study)[run] in ("SUCCESS", "FAILURE"))
        failures = self.failures(run)
        assert bool(failures) == (self.runs(study)[run] == "FAILURE")
        return failures

    def failures(self, run):
        """Return the message of each step that failed."""
        events = self.ask(
            """query($id: ID!) { logsForRun(runId: $id, limit: 1000) { ... on EventConnection {
                events { ... on ExecutionStepFailureEvent { stepKey error { message } } } } } }""",
            id=run,
        )["events"]
        return {event["stepKey"]: event["error"]["message"] for event in events if event}
