apiVersion: 1
providers:
  - name: Coldflame
    options:
      path: /etc/coldflame-dashboards
