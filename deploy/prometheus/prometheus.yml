# List every gateway and worker. Each serves metrics on TWINFEED_OPS_LISTEN.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: twinfeed
    static_configs:
      - targets: ["127.0.0.1:9464"]
