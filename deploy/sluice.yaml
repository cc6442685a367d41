# The config of compose.yaml. Put your bank's address here, and the sanctions lists in ./sanctions.
database: env:SLUICE_DATABASE
encryption:
  keys: [env:SLUICE_ENCRYPTION_KEY]
auth:
  secret: env:SLUICE_TOKEN_SECRET
listen:
  grpc: :8481
  http: :8480
  # compose.yaml publishes these ports on loopback only.
  plaintext: true
approval:
  thresholds: {EUR: "10000"}
screening:
  sanctionsDir: sanctions
partners:
  bank:
    url: https://bank.example.com/sluice
    apiKey: env:BANK_API_KEY
    secrets: [env:BANK_CALLBACK_SECRET]
    currencies: [EUR]
    keyLife: 30m
    identity: true
