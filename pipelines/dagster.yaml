# Settings of the Dagster instance, for `dagster dev` in this folder and for `recsys ui`.
telemetry:
  enabled: false
nux:
  enabled: false # the sign-up dialog
python_logs:
  python_log_level: INFO
retention:
  sensor:
    purge_after_days: 7 # a sensor ticks thousands of times a day
