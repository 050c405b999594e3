# docker compose -f export/serving/compose.yaml up
services:
  translator:
    image: tensorflow/serving:2.20.0
    user: "65534:65534"
    read_only: true
    tmpfs: [/tmp]
    restart: unless-stopped
    ports: # The server has no authentication, so only this machine can reach it.
      - "127.0.0.1:8500:8500" # gRPC
      - "127.0.0.1:8501:8501" # REST and metrics
    volumes:
      - ..:/models:ro
      - .:/config:ro
    command:
      - --model_config_file=/config/models.config
      - --model_config_file_poll_wait_seconds=30
      - --monitoring_config_file=/config/monitoring.config
      - --enable_batching=true
      - --batching_parameters_file=/config/batching.config
      - --tensorflow_intra_op_parallelism=1
      - --tensorflow_inter_op_parallelism=${CORES:-2}
      - --rest_api_timeout_in_ms=600000
