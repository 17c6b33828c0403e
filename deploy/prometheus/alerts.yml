# Each alert has an entry in docs/runbook.md. Shares of traffic are judged only above 0.1 a second, so that one
# unlucky request at night wakes nobody.
groups:
  - name: twinfeed
    rules:
      - alert: TwinfeedDown
        expr: up{job="twinfeed"} == 0 or absent(up{job="twinfeed"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot scrape twinfeed {{ $labels.instance }}."
          runbook: docs/runbook.md#twinfeeddown

      - alert: TwinfeedPostgresDown
        expr: twinfeed_store_up{dependency="postgres"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres, and serves nothing."
          runbook: docs/runbook.md#twinfeedpostgresdown

      - alert: TwinfeedMongoDown
        expr: twinfeed_store_up{dependency="mongo"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach MongoDB; pages that need it fail."
          runbook: docs/runbook.md#twinfeedmongodown

      - alert: TwinfeedRedisDown
        expr: twinfeed_store_up{dependency="redis"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis, or Redis refuses writes; pages are degraded."
          runbook: docs/runbook.md#twinfeedredisdown

      - alert: TwinfeedErrors
        expr: |
          sum(rate(twinfeed_http_requests_total{status=~"5.."}[5m]))
            / (sum(rate(twinfeed_http_requests_total[5m])) > 0.1) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail with a 5xx status."
          runbook: docs/runbook.md#twinfeederrors

      - alert: TwinfeedSlowPages
        expr: histogram_quantile(0.99, sum by (scene, le) (rate(twinfeed_page_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The slowest 1% of {{ $labels.scene }} pages take over {{ $value | humanizeDuration }}."
          runbook: docs/runbook.md#twinfeedslowpages

      - alert: TwinfeedEmptyPages
        expr: |
          sum by (scene) (rate(twinfeed_empty_pages_total{scene=~"for-you|hot"}[10m]))
            / (sum by (scene) (rate(twinfeed_page_seconds_count{page="first"}[10m])) > 0.1) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of first {{ $labels.scene }} pages are empty."
          runbook: docs/runbook.md#twinfeedemptypages

      - alert: TwinfeedFallbacks
        expr: |
          sum by (scene) (rate(twinfeed_pages_total{scene="for-you",condition="FALLBACK"}[10m]))
            / (sum by (scene) (rate(twinfeed_pages_total[10m])) > 0.1) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of For You pages come from the fallback."
          runbook: docs/runbook.md#twinfeedfallbacks

      - alert: TwinfeedHighFilterRate
        expr: |
          sum by (scene) (rate(twinfeed_pages_total{condition="HIGH_FILTER_RATE"}[10m]))
            / (sum by (scene) (rate(twinfeed_pages_total[10m])) > 0.1) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.scene }} pages run out of scan budget."
          runbook: docs/runbook.md#twinfeedhighfilterrate

      - alert: TwinfeedStalePools
        expr: histogram_quantile(0.5, sum by (scene, le) (rate(twinfeed_version_age_seconds_bucket{scene="for-you"}[30m]))) > 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Half of For You pages come from pools older than {{ $value | humanizeDuration }}."
          runbook: docs/runbook.md#twinfeedstalepools

      - alert: TwinfeedRebuildsWait
        expr: max(twinfeed_rebuild_oldest_wait_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A rebuild has waited for {{ $value | humanizeDuration }}."
          runbook: docs/runbook.md#twinfeedrebuildswait

      - alert: TwinfeedBuildsFail
        expr: |
          sum by (scene) (rate(twinfeed_build_failures_total[10m]))
            / (sum by (scene) (rate(twinfeed_build_seconds_count[10m])) > 0) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.scene }} builds fail."
          runbook: docs/runbook.md#twinfeedbuildsfail

      - alert: TwinfeedJobFails
        expr: |
          sum by (name) (rate(twinfeed_job_failures_total[30m]))
            / (sum by (name) (rate(twinfeed_job_seconds_count[30m])) > 0) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The job {{ $labels.name }} keeps failing."
          runbook: docs/runbook.md#twinfeedjobfails

      - alert: TwinfeedErasuresWait
        expr: max(twinfeed_erasure_oldest_wait_seconds) > 1800
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A deleted user's data has waited {{ $value | humanizeDuration }} to be erased."
          runbook: docs/runbook.md#twinfeederasureswait

      - alert: TwinfeedSyncLags
        expr: max(twinfeed_sync_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Sync is {{ $value | humanizeDuration }} behind its source, which keeps its WAL meanwhile."
          runbook: docs/runbook.md#twinfeedsynclags

      - alert: TwinfeedSyncRefusesRows
        expr: max(delta(twinfeed_sync_refused_rows[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Sync refuses rows of its source."
          runbook: docs/runbook.md#twinfeedsyncrefusesrows

      - alert: TwinfeedPanics
        expr: increase(twinfeed_panics_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Background work on {{ $labels.instance }} panicked."
          runbook: docs/runbook.md#twinfeedpanics

      - alert: TwinfeedRecallFails
        expr: |
          sum by (source) (rate(twinfeed_recall_failures_total[10m]))
            / scalar(sum(rate(twinfeed_build_seconds_count{scene="for-you"}[10m]))) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The recall source {{ $labels.source }} fails in {{ $value | humanizePercentage }} of builds."
          runbook: docs/runbook.md#twinfeedrecallfails

      - alert: TwinfeedCacheResets
        expr: sum by (instance) (increase(twinfeed_cache_resets_total[15m])) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps emptying its cache."
          runbook: docs/runbook.md#twinfeedcacheresets

      - alert: TwinfeedEventsRejected
        expr: |
          sum(rate(twinfeed_events_total{result="rejected"}[10m]))
            / (sum(rate(twinfeed_events_total[10m])) > 0.1) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of events are rejected."
          runbook: docs/runbook.md#twinfeedeventsrejected

      - alert: TwinfeedLikesThrottled
        expr: sum(rate(twinfeed_throttled_likes_total[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} likes a second are left out of ranking."
          runbook: docs/runbook.md#twinfeedlikesthrottled
