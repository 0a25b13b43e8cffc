# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
group_eval_order: [stream-sentiment-workers, stream-sentiment-posts, stream-sentiment-models]

tests:
  - name: SentimentWorkerDown fires on a worker that stays down
    interval: 1m
    input_series:
      - series: 'up{job="stream-sentiment-worker", instance="w1"}'
        values: 1 0x10
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentWorkerDown", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentWorkerDown is quiet on a restart
    interval: 1m
    input_series:
      - series: 'up{job="stream-sentiment-worker", instance="w1"}'
        values: 1 1 1 1 0 0 1 1
    alert_rule_test:
      - {alertname: SentimentWorkerDown, eval_time: 5m, exp_alerts: []}

  - name: SentimentNoWorkerReady fires on workers that cannot join
    interval: 1m
    input_series:
      - series: 'stream_sentiment_worker_ready{job="stream-sentiment-worker", instance="w1"}'
        values: 0x10
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentNoWorkerReady", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentNoWorkerReady fires on workers that have vanished
    interval: 1m
    input_series:
      - series: 'stream_sentiment_worker_ready{job="stream-sentiment-worker", instance="w1"}'
        values: 1 1 stale
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentNoWorkerReady", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentNoWorkerReady is quiet on one of two workers left
    interval: 1m
    input_series:
      - series: 'stream_sentiment_worker_ready{job="stream-sentiment-worker", instance="w1"}'
        values: 0x10
      - series: 'stream_sentiment_worker_ready{job="stream-sentiment-worker", instance="w2"}'
        values: 1x10
    alert_rule_test:
      - {alertname: SentimentNoWorkerReady, eval_time: 10m, exp_alerts: []}

  - name: SentimentWorkerStalled fires on a loop that stops
    interval: 1m
    input_series:
      - series: 'stream_sentiment_last_loop_timestamp_seconds{job="stream-sentiment-worker", instance="w1"}'
        values: 0 60 120x10
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentWorkerStalled", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentWorkerStalled is quiet on a loop that turns
    interval: 1m
    input_series:
      - series: 'stream_sentiment_last_loop_timestamp_seconds{job="stream-sentiment-worker", instance="w1"}'
        values: 0+60x10
    alert_rule_test:
      - {alertname: SentimentWorkerStalled, eval_time: 10m, exp_alerts: []}

  - name: SentimentCommitsFailing fires on only failures
    interval: 1m
    input_series:
      - series: 'stream_sentiment_commit_failures_total{job="stream-sentiment-worker", instance="w1"}'
        values: 0+3x15
      - series: 'stream_sentiment_commits_total{job="stream-sentiment-worker", instance="w1"}'
        values: 50x15
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentCommitsFailing", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentCommitsFailing is quiet on failures among commits
    interval: 1m
    input_series:
      - series: 'stream_sentiment_commit_failures_total{job="stream-sentiment-worker", instance="w1"}'
        values: 0+1x15
      - series: 'stream_sentiment_commits_total{job="stream-sentiment-worker", instance="w1"}'
        values: 0+500x15
    alert_rule_test:
      - {alertname: SentimentCommitsFailing, eval_time: 15m, exp_alerts: []}

  - name: SentimentLagGrowing fires on a growing backlog
    interval: 1m
    input_series:
      - series: 'stream_sentiment_lag_records{job="stream-sentiment-worker", instance="w1", partition="0"}'
        values: 0+5000x20
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentLagGrowing", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentLagGrowing is quiet on a large backlog that shrinks
    interval: 1m
    input_series:
      - series: 'stream_sentiment_lag_records{job="stream-sentiment-worker", instance="w1", partition="0"}'
        values: 900000-5000x20
    alert_rule_test:
      - {alertname: SentimentLagGrowing, eval_time: 20m, exp_alerts: []}

  - name: SentimentLagGrowing is quiet on a small lag that two workers report
    interval: 1m
    input_series:
      - series: 'stream_sentiment_lag_records{job="stream-sentiment-worker", instance="w1", partition="0"}'
        values: 8000+50x20
      - series: 'stream_sentiment_lag_records{job="stream-sentiment-worker", instance="w2", partition="0"}'
        values: 8000+50x20
    alert_rule_test:
      - {alertname: SentimentLagGrowing, eval_time: 20m, exp_alerts: []}

  - name: SentimentDeadLetters fires on one record in twenty
    interval: 1m
    input_series:
      - series: 'stream_sentiment_records_total{job="stream-sentiment-worker", instance="w1", outcome="scored"}'
        values: 0+1000x30
      - series: 'stream_sentiment_records_total{job="stream-sentiment-worker", instance="w1", outcome="dead_lettered", reason="invalid_json"}'
        values: 0+50x30
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentDeadLetters", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentDeadLetters is quiet on one record in a thousand
    interval: 1m
    input_series:
      - series: 'stream_sentiment_records_total{job="stream-sentiment-worker", instance="w1", outcome="scored"}'
        values: 0+1000x30
      - series: 'stream_sentiment_records_total{job="stream-sentiment-worker", instance="w1", outcome="dead_lettered", reason="invalid_json"}'
        values: 0+1x30
    alert_rule_test:
      - {alertname: SentimentDeadLetters, eval_time: 20m, exp_alerts: []}

  - name: SentimentInputUnreadable fires on a misconfigured worker
    interval: 1m
    input_series:
      - series: 'stream_sentiment_input_unreadable{job="stream-sentiment-worker", instance="w1"}'
        values: 1x5
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentInputUnreadable", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentInputUnreadable is quiet on a burst of broken records
    interval: 1m
    input_series:
      - series: 'stream_sentiment_input_unreadable{job="stream-sentiment-worker", instance="w1"}'
        values: 0 1 0 0
    alert_rule_test:
      - {alertname: SentimentInputUnreadable, eval_time: 3m, exp_alerts: []}

  - name: SentimentRecordsLost fires on a loss while running
    interval: 1m
    input_series:
      - series: 'stream_sentiment_expired_records_total{job="stream-sentiment-worker", instance="w1"}'
        values: 0x70 500x10
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentRecordsLost", alertstate="firing"})
        eval_time: 75m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentRecordsLost fires on a loss found before the first scrape
    interval: 1m
    input_series:
      - series: 'stream_sentiment_expired_records_total{job="stream-sentiment-worker", instance="w1"}'
        values: 500x10
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentRecordsLost", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentRecordsLost is quiet on a loss of hours ago
    interval: 1m
    input_series:
      - series: 'stream_sentiment_expired_records_total{job="stream-sentiment-worker", instance="w1"}'
        values: 0 500x130
    alert_rule_test:
      - {alertname: SentimentRecordsLost, eval_time: 2h, exp_alerts: []}

  - name: SentimentNegativeSpike fires on from 20% to 70%
    interval: 1m
    input_series:
      - series: 'stream_sentiment_posts_total{job="stream-sentiment-worker", instance="w1", tag="acme", label="negative"}'
        values: 0+20x120 2470+70x20
      - series: 'stream_sentiment_posts_total{job="stream-sentiment-worker", instance="w1", tag="acme", label="positive"}'
        values: 0+80x120 9630+30x20
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentNegativeSpike", alertstate="firing"})
        eval_time: 140m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentNegativeSpike is quiet on always 70%
    interval: 1m
    input_series:
      - series: 'stream_sentiment_posts_total{job="stream-sentiment-worker", instance="w1", tag="acme", label="negative"}'
        values: 0+70x141
      - series: 'stream_sentiment_posts_total{job="stream-sentiment-worker", instance="w1", tag="acme", label="positive"}'
        values: 0+30x141
    alert_rule_test:
      - {alertname: SentimentNegativeSpike, eval_time: 140m, exp_alerts: []}

  - name: SentimentNegativeSpike is quiet on from 20% to 80% of a handful
    interval: 1m
    input_series:
      - series: 'stream_sentiment_posts_total{job="stream-sentiment-worker", instance="w1", tag="acme", label="negative"}'
        values: 0+1x120 124+4x20
      - series: 'stream_sentiment_posts_total{job="stream-sentiment-worker", instance="w1", tag="acme", label="positive"}'
        values: 0+4x120 481+1x20
    alert_rule_test:
      - {alertname: SentimentNegativeSpike, eval_time: 140m, exp_alerts: []}

  - name: SentimentScoreDrift fires on far for an hour, while one worker has no figure
    interval: 1m
    input_series:
      - series: 'stream_sentiment_drift_score_distance{job="stream-sentiment-worker", instance="w1"}'
        values: 0.6x70
      - series: 'stream_sentiment_drift_score_distance{job="stream-sentiment-worker", instance="w2"}'
        values: NaN+0x70
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentScoreDrift", alertstate="firing"})
        eval_time: 70m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentScoreDrift is quiet on near
    interval: 1m
    input_series:
      - series: 'stream_sentiment_drift_score_distance{job="stream-sentiment-worker", instance="w1"}'
        values: 0.1x70
    alert_rule_test:
      - {alertname: SentimentScoreDrift, eval_time: 70m, exp_alerts: []}

  - name: SentimentVocabularyDrift fires on half the words unknown
    interval: 1m
    input_series:
      - series: 'stream_sentiment_drift_unknown_word_ratio{job="stream-sentiment-worker", instance="w1"}'
        values: 0.5x70
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentVocabularyDrift", alertstate="firing"})
        eval_time: 70m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentVocabularyDrift is quiet on half the words unknown for ten minutes
    interval: 1m
    input_series:
      - series: 'stream_sentiment_drift_unknown_word_ratio{job="stream-sentiment-worker", instance="w1"}'
        values: 0.05x60 0.5x10
    alert_rule_test:
      - {alertname: SentimentVocabularyDrift, eval_time: 70m, exp_alerts: []}

  - name: SentimentReloadFailing fires on a store that stays away
    interval: 1m
    input_series:
      - series: 'stream_sentiment_model_store_up{job="stream-sentiment-worker", instance="w1"}'
        values: 0x10
      - series: 'stream_sentiment_model_reload_failures_total{job="stream-sentiment-worker", instance="w1"}'
        values: 1+12x10
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentReloadFailing", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentReloadFailing is quiet on a store that came back
    interval: 1m
    input_series:
      - series: 'stream_sentiment_model_store_up{job="stream-sentiment-worker", instance="w1"}'
        values: 0 0 1x10
      - series: 'stream_sentiment_model_reload_failures_total{job="stream-sentiment-worker", instance="w1"}'
        values: 12x10
    alert_rule_test:
      - {alertname: SentimentReloadFailing, eval_time: 10m, exp_alerts: []}

  - name: SentimentTrainerDown fires on a trainer that stays down
    interval: 1m
    input_series:
      - series: 'up{job="stream-sentiment-trainer", instance="t"}'
        values: 0x20
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentTrainerDown", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentTrainerDown is quiet on a trainer that answers
    interval: 1m
    input_series:
      - series: 'up{job="stream-sentiment-trainer", instance="t"}'
        values: 1x20
    alert_rule_test:
      - {alertname: SentimentTrainerDown, eval_time: 20m, exp_alerts: []}

  - name: SentimentTrainerStale fires on refreshes that stop
    interval: 1m
    input_series:
      - series: 'stream_sentiment_trainer_last_success_timestamp_seconds{job="stream-sentiment-trainer", instance="t"}'
        values: 60x40
      - series: 'stream_sentiment_trainer_interval_seconds{job="stream-sentiment-trainer", instance="t"}'
        values: 300x40
    promql_expr_test:
      - expr: count(ALERTS{alertname="SentimentTrainerStale", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: "{}", value: 1}]

  - name: SentimentTrainerStale is quiet on a daily refresh
    interval: 1m
    input_series:
      - series: 'stream_sentiment_trainer_last_success_timestamp_seconds{job="stream-sentiment-trainer", instance="t"}'
        values: 60x40
      - series: 'stream_sentiment_trainer_interval_seconds{job="stream-sentiment-trainer", instance="t"}'
        values: 86400x40
    alert_rule_test:
      - {alertname: SentimentTrainerStale, eval_time: 40m, exp_alerts: []}
