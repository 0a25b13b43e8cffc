groups:
  - name: stream-sentiment-workers
    rules:
      - alert: SentimentWorkerDown
        expr: up{job="stream-sentiment-worker"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Worker {{ $labels.instance }} does not answer.
          condition: A worker's scrape fails
          action: Read its last log line and exit code, mend that and start it. The other workers hold its partitions meanwhile.

      # With service discovery a dead worker's target vanishes, and the rule above sees nothing.
      - alert: SentimentNoWorkerReady
        expr: absent(stream_sentiment_worker_ready == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is reading posts.
          condition: No worker is in its group and able to commit
          action: Start one. If they run, their logs say what they wait for, such as the broker or the input topic.

      - alert: SentimentWorkerStalled
        expr: time() - stream_sentiment_last_loop_timestamp_seconds > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The loop of worker {{ $labels.instance }} has stopped.
          condition: A worker's loop has not turned for 2 minutes
          action: Restart it, which loses nothing. A liveness probe on /healthz or systemd's watchdog does so by itself.

      - alert: SentimentCommitsFailing
        expr: >
          increase(stream_sentiment_commit_failures_total[5m]) > 0
          and increase(stream_sentiment_commits_total[5m]) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Worker {{ $labels.instance }} cannot commit.
          condition: A worker's commits fail and none succeeds
          action: Its log names the error. Look at the brokers, and at the in-sync replicas of the output topics.

      - alert: SentimentLagGrowing
        # In a rebalance two workers may report one partition.
        expr: >
          sum by (job) (max by (job, partition) (stream_sentiment_lag_records)) > 10000
          and sum by (job) (max by (job, partition) (stream_sentiment_lag_records))
            > sum by (job) (max by (job, partition) (stream_sentiment_lag_records offset 5m))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The workers are {{ $value | humanize }} records behind, and falling further back.
          condition: Lag is over 10,000 and above that of 5 minutes before
          action: If each uses a whole core, add workers, up to one a partition. If not, the brokers or the network are the limit.

      - alert: SentimentDeadLetters
        expr: >
          sum by (job) (rate(stream_sentiment_records_total{outcome="dead_lettered"}[10m]))
          / sum by (job) (rate(stream_sentiment_records_total[10m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the input is dead-lettered."
          condition: Over 1% of records are dead-lettered
          action: "`stream-sentiment dead-letters list` gives the reasons. Mend the producer or the options, then run `dead-letters replay`."

      - alert: SentimentInputUnreadable
        expr: max by (job) (stream_sentiment_input_unreadable) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Nearly every record is dead-lettered.
          condition: A worker dead-letters nearly all records
          action: The worker's log names the fields it saw and the option to set. Set it, restart, then run `stream-sentiment dead-letters replay`.

      - alert: SentimentRecordsLost
        # A worker often finds the loss as it starts, before its counter was ever scraped at zero.
        expr: >
          increase(stream_sentiment_expired_records_total[1h]) > 0
          or (stream_sentiment_expired_records_total > 0
            unless stream_sentiment_expired_records_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: Retention deleted input records before worker {{ $labels.instance }} read them.
          condition: Retention deleted unread records in the last hour
          action: The log names the offsets. Produce them again if their source has them, and lengthen the input topic's retention.

  - name: stream-sentiment-posts
    rules:
      - record: job_tag:stream_sentiment_posts:increase10m
        expr: sum by (job, tag) (increase(stream_sentiment_posts_total[10m]))
      - record: job_tag:stream_sentiment_negative_posts:increase10m
        expr: sum by (job, tag) (increase(stream_sentiment_posts_total{label="negative"}[10m]))

      - alert: SentimentNegativeSpike
        # Against the tag's own last six hours, as some brands are always complained about.
        expr: >
          job_tag:stream_sentiment_negative_posts:increase10m
            / job_tag:stream_sentiment_posts:increase10m
          - sum_over_time(job_tag:stream_sentiment_negative_posts:increase10m[6h] offset 30m)
            / sum_over_time(job_tag:stream_sentiment_posts:increase10m[6h] offset 30m)
          > 0.2
          and job_tag:stream_sentiment_posts:increase10m >= 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The negative share of {{ or $labels.tag "all posts" }} is {{ $value | humanizePercentage }} of its posts above the usual.
          condition: A tag with 100 posts in 10 minutes is 20 points more negative than in its last 6 hours
          action: Tell those who answer for it. `stream-sentiment watch --since 6h` shows when it began; check that the model did not change then.

  - name: stream-sentiment-models
    rules:
      # Both gauges are NaN until there are enough posts, which the comparison with 0 leaves out.
      - alert: SentimentScoreDrift
        expr: avg by (job) (stream_sentiment_drift_score_distance >= 0) > 0.3
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Scores are distributed unlike those that the model was trained on.
          condition: The score distance is over 0.3
          action: The mood or the kind of post has changed. Label a sample from --review-topic, so that the trainer can measure and adapt the model.

      - alert: SentimentVocabularyDrift
        expr: avg by (job) (stream_sentiment_drift_unknown_word_ratio >= 0) > 0.15
        for: 1h
        labels: {severity: info}
        annotations:
          summary: The model does not know {{ $value | humanizePercentage }} of the words it reads.
          condition: Over 15% of words are unknown
          action: Check that the text field holds the post and nothing else. If it does, label a sample from --review-topic for the trainer.

      - alert: SentimentReloadFailing
        expr: stream_sentiment_model_store_up == 0 and stream_sentiment_model_reload_failures_total > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Worker {{ $labels.instance }} cannot load the promoted model, and serves its old one.
          condition: A worker cannot read the store or its promoted model
          action: Its log says why. Restore access to the store, or run `stream-sentiment models rollback`. A worker that restarts now will not start.

      - alert: SentimentTrainerDown
        expr: up{job="stream-sentiment-trainer"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Trainer {{ $labels.instance }} does not answer.
          condition: The trainer's scrape fails
          action: Start it before the labels topic's retention deletes labels that it has not read. Workers are not affected.

      - alert: SentimentTrainerStale
        expr: >
          time() - stream_sentiment_trainer_last_success_timestamp_seconds
          > 3 * stream_sentiment_trainer_interval_seconds
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Trainer {{ $labels.instance }} has not finished a refresh for three intervals.
          condition: No refresh has succeeded for three intervals
          action: Its log names the failure. Check its access to Kafka and to the store, and its memory limit.
