# For a Prometheus in the cluster, which finds the pods of deploy/kubernetes.
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: coldflame
    kubernetes_sd_configs: [{ role: pod }]
    relabel_configs:
      - { action: keep, source_labels: [__meta_kubernetes_pod_container_name], regex: coldflame }
      - { source_labels: [__meta_kubernetes_pod_ip], target_label: __address__, replacement: "$1:11998" }
      - { source_labels: [__meta_kubernetes_pod_name], target_label: instance }
      # A lasting world keeps its name when its pod is replaced, so ColdflameDown ends once it is back.
      - { source_labels: [__meta_kubernetes_pod_label_coldflame_lasting_world], regex: (.+), target_label: instance }
      - source_labels: [__meta_kubernetes_pod_label_coldflame_lasting_world]
        regex: ""
        target_label: short_lived
        replacement: "true"
