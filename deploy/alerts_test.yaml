# For `promtool test rules`: nothing fires on a healthy system, and each alert fires on its own fault.
rule_files: [alerts.yaml]
tests:
  - name: healthy
    interval: 1m
    input_series:
      - {series: sluice_database_up, values: 1x30}
      - {series: sluice_sends_stopped, values: 0x30}
      - {series: sluice_sftp_failing, values: 0x30}
      - {series: sluice_sftp_held_files, values: 0x30}
      - {series: sluice_sanctions_stale_lists, values: 0x30}
      - {series: sluice_sanctions_file_faults, values: 0x30}
      - {series: 'sluice_overdue_waits{kind="payment",wait="approval"}', values: 0x30}
      - {series: 'sluice_open_processes{kind="payment",state="waiting"}', values: 9x30}
      - {series: 'sluice_step_late_attempts_total{step="ScreenNames"}', values: 4x30}
      - {series: 'temporal_workflow_task_execution_failed_total{failure_reason="NonDeterminismError"}', values: 1x30}
      - {series: 'temporal_workflow_task_execution_latency_seconds_bucket{le="0.1"}', values: 0+9x30}
      - {series: 'temporal_workflow_task_execution_latency_seconds_bucket{le="+Inf"}', values: 0+9x30}
      - {series: 'temporal_worker_task_slots_available{task_queue="sluice"}', values: 5x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 25m, exp_samples: []}
  - name: everything wrong but an absence
    interval: 1m
    input_series:
      - {series: sluice_database_up, values: 1x30}
      - {series: sluice_sends_stopped, values: 1x30}
      - {series: sluice_sftp_failing, values: 1x30}
      - {series: sluice_sftp_held_files, values: 1x30}
      - {series: sluice_sanctions_stale_lists, values: 1x30}
      - {series: sluice_sanctions_file_faults, values: 1x30}
      - {series: 'sluice_overdue_waits{kind="payment",wait="compliance"}', values: 1x30}
      - {series: 'sluice_open_processes{kind="payment",state="failed"}', values: 1x30}
      - {series: 'sluice_step_late_attempts_total{step="ScreenNames"}', values: 0+2x30}
      - {series: 'temporal_workflow_task_execution_failed_total{failure_reason="NonDeterminismError"}', values: _x20 1x10}
      - {series: 'temporal_workflow_task_execution_latency_seconds_bucket{le="0.5"}', values: 0x30}
      - {series: 'temporal_workflow_task_execution_latency_seconds_bucket{le="1"}', values: 0+9x30}
      - {series: 'temporal_workflow_task_execution_latency_seconds_bucket{le="+Inf"}', values: 0+9x30}
      - {series: 'temporal_worker_task_slots_available{task_queue="sluice"}', values: 0x30}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 25m, exp_samples: [{labels: '{}', value: 11}]}
  - name: no worker and no server
    interval: 1m
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 5m, exp_samples: [{labels: '{}', value: 2}]}
