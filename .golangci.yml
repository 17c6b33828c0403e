version: "2"

run:
  build-tags: [clients, cluster, soak]
  timeout: 15m
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - godox
    - makezero
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      mode: restricted
    depguard:
      # cmd → app → gateway → services → control, readmodels → feed. Anything may use telemetry and internal.
      rules:
        feed:
          files: ["${base-path}/feed/**", "!$test"]
          list-mode: lax
          allow: [twinfeed/feed]
          deny:
            - {pkg: twinfeed/, desc: the vocabulary imports nothing of ours}
        leaves:
          files: ["${base-path}/internal/**", "${base-path}/telemetry/**", "${base-path}/migrations/**", "${base-path}/devstores/**", "!$test"]
          list-mode: lax
          allow: [twinfeed/feed, twinfeed/internal, twinfeed/telemetry, twinfeed/devstores]
          deny:
            - {pkg: twinfeed/, desc: a leaf imports no layer above feed}
        control:
          files: ["${base-path}/control/**", "!${base-path}/control/controltest/**", "!$test"]
          list-mode: lax
          allow: [twinfeed/feed, twinfeed/internal, twinfeed/telemetry, twinfeed/control, twinfeed/migrations]
          deny:
            - {pkg: twinfeed/, desc: control imports only feed and the leaves}
        readmodels:
          files: ["${base-path}/readmodels/**", "!$test"]
          list-mode: lax
          allow: [twinfeed/feed, twinfeed/internal, twinfeed/telemetry, twinfeed/readmodels, twinfeed/control/pg, twinfeed/control/queries]
          deny:
            - {pkg: twinfeed/, desc: "read models import only feed, the leaves and the connection to Postgres"}
        services:
          files: ["${base-path}/services/**", "!$test"]
          list-mode: lax
          allow: [twinfeed/feed, twinfeed/internal, twinfeed/telemetry, twinfeed/control, twinfeed/readmodels, twinfeed/services]
          deny:
            - {pkg: twinfeed/, desc: services import nothing above them}
            - {pkg: github.com/gorilla/mux, desc: routes belong in gateway}
        drivers:
          files: ["${base-path}/feed/**", "${base-path}/services/**", "${base-path}/gateway/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: database/sql, desc: SQL belongs in control}
            - {pkg: github.com/jackc, desc: SQL belongs in control}
            - {pkg: go.mongodb.org, desc: MongoDB belongs in readmodels}
            - {pkg: github.com/redis, desc: Redis belongs in readmodels}
        gateway:
          files: ["${base-path}/gateway/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: twinfeed/app, desc: app wires the gateway}
            - {pkg: twinfeed/devstores, desc: only cmd and the tests start stores}
        app:
          files: ["${base-path}/app/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: twinfeed/devstores, desc: only cmd and the tests start stores}
            - {pkg: twinfeed/demo, desc: only the dev command fills the demo}
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
