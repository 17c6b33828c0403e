# promtool test rules alerts_test.yml
# Each case lists all alerts that fire, so it also shows that the others stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a target stops answering
    interval: 1m
    input_series:
      - &up {series: 'up{job="twinfeed",instance="a"}', values: 1x120}
      - {series: 'up{job="twinfeed",instance="b"}', values: 1x4 0x20}
    promql_expr_test:
      - expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 6m
        exp_samples: []
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="TwinfeedDown"}', value: 1}

  - name: each store is lost
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_store_up{dependency="postgres"}', values: 1x4 0x20}
      - {series: 'twinfeed_store_up{dependency="mongo"}', values: 1x4 0x20}
      - {series: 'twinfeed_store_up{dependency="redis"}', values: 1x4 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="TwinfeedPostgresDown"}', value: 1}
          - {labels: '{alertname="TwinfeedMongoDown"}', value: 1}
          - {labels: '{alertname="TwinfeedRedisDown"}', value: 1}

  - name: an erasure keeps failing, and once by a panic
    interval: 1m
    input_series:
      - *up
      - {series: twinfeed_erasure_oldest_wait_seconds, values: 0+60x120}
      - {series: twinfeed_panics_total, values: 0x4 1x115}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="TwinfeedPanics"}', value: 1}
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="TwinfeedErasuresWait"}', value: 1}

  - name: sync refuses a row, and later stops
    interval: 1m
    input_series:
      - *up
      - {series: twinfeed_sync_lag_seconds, values: 1x40 60+60x79}
      - {series: twinfeed_sync_refused_rows, values: 0x4 1x115}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="TwinfeedSyncRefusesRows"}', value: 1}
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - expr: *firing
        eval_time: 46m
        exp_samples:
          - {labels: '{alertname="TwinfeedSyncLags"}', value: 1}

  - name: 2% of requests fail
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_http_requests_total{status="200"}', values: 0+980x120}
      - {series: 'twinfeed_http_requests_total{status="503"}', values: 0+20x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="TwinfeedErrors"}', value: 1}

  - name: 5% of pages take over half a second
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_page_seconds_bucket{scene="hot",le="0.5"}', values: 0+950x120}
      - {series: 'twinfeed_page_seconds_bucket{scene="hot",le="1"}', values: 0+1000x120}
      - {series: 'twinfeed_page_seconds_bucket{scene="hot",le="+Inf"}', values: 0+1000x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TwinfeedSlowPages"}', value: 1}

  - name: a tenth of first Hot pages are empty
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_empty_pages_total{scene="hot"}', values: 0+10x120}
      - {series: 'twinfeed_page_seconds_count{scene="hot",page="first"}', values: 0+100x120}
      - {series: 'twinfeed_page_seconds_count{scene="hot",page="later"}', values: 0+900x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TwinfeedEmptyPages"}', value: 1}

  - name: For You falls back and runs out of budget
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_pages_total{scene="for-you",condition="OK"}', values: 0+60x120}
      - {series: 'twinfeed_pages_total{scene="for-you",condition="FALLBACK"}', values: 0+30x120}
      - {series: 'twinfeed_pages_total{scene="for-you",condition="HIGH_FILTER_RATE"}', values: 0+10x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinfeedFallbacks"}', value: 1}
          - {labels: '{alertname="TwinfeedHighFilterRate"}', value: 1}

  - name: most pools are days old
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_version_age_seconds_bucket{scene="for-you",le="86400"}', values: 0+10x120}
      - {series: 'twinfeed_version_age_seconds_bucket{scene="for-you",le="604800"}', values: 0+100x120}
      - {series: 'twinfeed_version_age_seconds_bucket{scene="for-you",le="+Inf"}', values: 0+100x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 55m, exp_samples: []}
      - expr: *firing
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="TwinfeedStalePools"}', value: 1}

  - name: the queue stands still
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_rebuild_oldest_wait_seconds', values: 0+60x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 7m, exp_samples: []}
      - expr: *firing
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="TwinfeedRebuildsWait"}', value: 1}

  - name: builds and a recall source fail
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_build_seconds_count{scene="for-you"}', values: 0+10x120}
      - {series: 'twinfeed_build_failures_total{scene="for-you"}', values: 0+1x120}
      - {series: 'twinfeed_recall_failures_total{source="external"}', values: 0+5x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinfeedBuildsFail"}', value: 1}
          - {labels: '{alertname="TwinfeedRecallFails"}', value: 1}

  - name: a job always fails
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_job_seconds_count{name="hot"}', values: 0+1x120}
      - {series: 'twinfeed_job_failures_total{name="hot"}', values: 0+1x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinfeedJobFails"}', value: 1}

  - name: the cache is emptied every minute
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_cache_resets_total{instance="a",cause="overflow"}', values: 0+1x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 6m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TwinfeedCacheResets"}', value: 1}

  - name: a fifth of events are rejected
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_events_total{result="accepted"}', values: 0+80x120}
      - {series: 'twinfeed_events_total{result="rejected"}', values: 0+20x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinfeedEventsRejected"}', value: 1}

  - name: a like a second is throttled
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_throttled_likes_total', values: 0+60x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinfeedLikesThrottled"}', value: 1}

  - name: a healthy deployment has a little of everything
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_store_up{dependency="postgres"}', values: 1x120}
      - {series: 'twinfeed_http_requests_total{status="200"}', values: 0+900x120}
      - {series: 'twinfeed_http_requests_total{status="404"}', values: 0+95x120}
      - {series: 'twinfeed_http_requests_total{status="503"}', values: 0+5x120}
      - {series: 'twinfeed_pages_total{scene="for-you",condition="OK"}', values: 0+89x120}
      - {series: 'twinfeed_pages_total{scene="for-you",condition="FALLBACK"}', values: 0+10x120}
      - {series: 'twinfeed_pages_total{scene="for-you",condition="HIGH_FILTER_RATE"}', values: 0+1x120}
      - {series: 'twinfeed_pages_total{scene="hot",condition="FALLBACK"}', values: 0+100x120}
      - {series: 'twinfeed_empty_pages_total{scene="following"}', values: 0+50x120}
      - {series: 'twinfeed_page_seconds_count{scene="following",page="first"}', values: 0+100x120}
      - {series: 'twinfeed_rebuild_oldest_wait_seconds', values: 6x120}
      - {series: 'twinfeed_build_seconds_count{scene="for-you"}', values: 0+100x120}
      - {series: 'twinfeed_build_failures_total{scene="for-you"}', values: 0+1x120}
      - {series: 'twinfeed_recall_failures_total{source="external"}', values: 0+2x120}
      - {series: 'twinfeed_cache_resets_total{instance="a",cause="epoch"}', values: 1x120}
      - {series: 'twinfeed_page_seconds_bucket{scene="hot",le="0.5"}', values: 0+999x120}
      - {series: 'twinfeed_page_seconds_bucket{scene="hot",le="1"}', values: 0+1000x120}
      - {series: 'twinfeed_page_seconds_bucket{scene="hot",le="+Inf"}', values: 0+1000x120}
      - {series: 'twinfeed_version_age_seconds_bucket{scene="for-you",le="86400"}', values: 0+80x120}
      - {series: 'twinfeed_version_age_seconds_bucket{scene="for-you",le="604800"}', values: 0+100x120}
      - {series: 'twinfeed_version_age_seconds_bucket{scene="for-you",le="+Inf"}', values: 0+100x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 100m, exp_samples: []}

  - name: one request a minute fails
    interval: 1m
    input_series:
      - *up
      - {series: 'twinfeed_http_requests_total{status="503"}', values: 0+1x120}
      - {series: 'twinfeed_pages_total{scene="for-you",condition="FALLBACK"}', values: 0+1x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 100m, exp_samples: []}

  - name: no target is configured
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="TwinfeedDown"}', value: 1}
