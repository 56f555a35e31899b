# One service on http://127.0.0.1:8000. Settings go in an optional .env file beside this one.
services:
  irispbt:
    build: .
    image: irispbt
    ports:
      - "127.0.0.1:8000:8000"
    env_file:
      - path: .env
        required: false
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      core: 0
    # Equal limits mean no swap, which would put images on disk.
    mem_limit: 2g
    memswap_limit: 2g
    init: true
    restart: unless-stopped
    stop_grace_period: 45s
