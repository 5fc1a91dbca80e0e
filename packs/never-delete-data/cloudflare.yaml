rules:
  - resource: cloudflare_d1_database
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - cloudflare_image
      - cloudflare_r2_bucket
      - cloudflare_stream
      - cloudflare_workers_kv_namespace
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - cloudflare_pipeline_stream
      - cloudflare_queue
    then: deny
    because: Its messages are deleted with it.

  - resource: cloudflare_zone
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource: cloudflare_secrets_store
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource: cloudflare_account
    then: deny
    because: All that is in it goes with it, also what no plan shows.
