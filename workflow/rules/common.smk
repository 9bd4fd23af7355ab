# Each cached path holds a key, which names the job's recipe: its inputs, settings and code.
JOB = (
    "{sys.executable:q} -P -m replaycm.pipeline.jobs {wildcards.key:q} {threads} > {log:q} 2>&1"
    " || {sys.executable:q} -P -m replaycm.pipeline.postmortem $? {log:q}"
)


wildcard_constraints:
    key="[0-9a-f]+",
    stream="[^/]+",
    experiment="(?!cache/)[^/]+",
