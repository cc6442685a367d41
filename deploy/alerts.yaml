# Prometheus alert rules. docs/operations.md says what to do for each.
groups:
  - name: sluice
    rules:
      # Every server reports the same counts, so these take the max and not the sum.
      - alert: SluiceWaitOverdue
        expr: max by (kind, wait) (sluice_overdue_waits) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} wait for {{ $labels.wait }} past the deadline"

      - alert: SluiceProcessFailed
        expr: max by (kind) (sluice_open_processes{state="failed"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} have failed, and wait for an operator"

      - alert: SluiceSendsStopped
        expr: max(sluice_sends_stopped) > 0
        labels: {severity: critical}
        annotations:
          summary: "The database and Temporal are from different moments, and nothing is sent: run sluice compare"

      - alert: SluiceSFTPFailing
        expr: max by (partner, task) (sluice_sftp_failing) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Files are not carried to or from {{ $labels.partner }}: the workers' log has the cause"

      - alert: SluiceSFTPFileHeld
        expr: max by (partner) (sluice_sftp_held_files) > 0
        labels: {severity: critical}
        annotations:
          summary: "A file for {{ $labels.partner }} waits for an operator: see docs/sftp.md"

      - alert: SluiceSanctionsListStale
        expr: max(sluice_sanctions_stale_lists) > 0
        labels: {severity: warning}
        annotations:
          summary: "A sanctions list is older than screening.maxAge: run sluice doctor"

      - alert: SluiceSanctionsFileFault
        expr: max(sluice_sanctions_file_faults) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A file in the sanctions folder is refused, not read or doubled: run sluice doctor"

      - alert: SluiceStepKeepsRetrying
        expr: sum by (step) (increase(sluice_step_late_attempts_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The step {{ $labels.step }} keeps failing"

      # The counter appears with its first failure, and increase() does not see a series appear.
      - alert: SluiceNonDeterminism
        expr: |
          sum by (workflow_type) (
            increase(temporal_workflow_task_execution_failed_total{failure_reason="NonDeterminismError"}[10m]) > 0
            or (temporal_workflow_task_execution_failed_total{failure_reason="NonDeterminismError"}
              unless temporal_workflow_task_execution_failed_total{failure_reason="NonDeterminismError"} offset 10m)
          )
        labels: {severity: critical}
        annotations:
          summary: "Workers cannot replay workflows of type {{ $labels.workflow_type }}"

      - alert: SluiceWorkflowTasksSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(temporal_workflow_task_execution_latency_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One workflow task in twenty takes over half a second"

      - alert: SluiceWorkerSlotsExhausted
        expr: min by (instance, worker_type) (temporal_worker_task_slots_available) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has no free {{ $labels.worker_type }} slot"

      - alert: SluiceNoWorker
        expr: absent(temporal_worker_task_slots_available{task_queue="sluice"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No worker reports, so no process moves"

      # While this fires, the first three cannot.
      - alert: SluiceNoServerOrDatabase
        expr: absent(sluice_database_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No server reports that it can read the database"
