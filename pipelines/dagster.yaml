# Settings of the Dagster instance, for `dagster dev` in this folder and for `recsys ui`.
telemetry:
  enabled: false
nux:
  enabled: false # the sign-up dialog
python_logs:
  python_log_level: INFO
retention:
  sensor:
    purge_after_days: # a sensor ticks thousands of times a day
      skipped: 1
      failure: 7
      success: 30
  schedule:
    purge_after_days: 30
