# The JSON routes. They stand here, not in annotations, so that the protos import nothing third-party.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: sluice.v1.WorkflowService.Start
      post: /v1/orgs/{org}/workflows
      body: "*"
    - selector: sluice.v1.WorkflowService.Decide
      post: /v1/orgs/{org}/workflows/{id}:decide
      body: "*"
    - selector: sluice.v1.WorkflowService.GetStatus
      get: /v1/orgs/{org}/workflows/{id}
    - selector: sluice.v1.WorkflowService.List
      get: /v1/orgs/{org}/workflows
    - selector: sluice.v1.AccountService.ListOrgs
      get: /v1/orgs
    - selector: sluice.v1.AccountService.ListAccounts
      get: /v1/orgs/{org}/accounts
    - selector: sluice.v1.AccountService.GetAccount
      get: /v1/orgs/{org}/accounts/{id}
    - selector: sluice.v1.AccountService.ListEntries
      get: /v1/orgs/{org}/accounts/{id}/entries
    - selector: sluice.v1.AccountService.GetStatement
      get: /v1/orgs/{org}/accounts/{id}/statement
    - selector: sluice.v1.LimitService.ListLimits
      get: /v1/orgs/{org}/limits
    - selector: sluice.v1.ClearanceService.ListClearances
      get: /v1/orgs/{org}/clearances
    - selector: sluice.v1.ClearanceService.RevokeClearance
      post: /v1/orgs/{org}/clearances/{id}:revoke
      body: "*"
    - selector: sluice.v1.AuditService.ListAuditRecords
      get: /v1/orgs/{org}/audit
    - selector: sluice.v1.ReconciliationService.ListReportLines
      get: /v1/orgs/{org}/workflows/{id}/report
    - selector: sluice.v1.BatchService.ListItems
      get: /v1/orgs/{org}/workflows/{id}/items
    - selector: sluice.v1.WatcherService.GetTranscript
      get: /v1/orgs/{org}/workflows/{id}/transcript
    - selector: sluice.v1.WorkflowService.CountWaits
      get: /v1/orgs/{org}/waits
    - selector: sluice.v1.WebhookService.CreateEndpoint
      post: /v1/orgs/{org}/endpoints
      body: "*"
    - selector: sluice.v1.WebhookService.ListEndpoints
      get: /v1/orgs/{org}/endpoints
    - selector: sluice.v1.WebhookService.DeleteEndpoint
      post: /v1/orgs/{org}/endpoints/{id}:delete
      body: "*"
    - selector: sluice.v1.WebhookService.RotateSecret
      post: /v1/orgs/{org}/endpoints/{id}:rotate
      body: "*"
    - selector: sluice.v1.WebhookService.ListDeliveries
      get: /v1/orgs/{org}/endpoints/{id}/deliveries
    - selector: sluice.v1.WebhookService.Resend
      post: /v1/orgs/{org}/endpoints/{id}:resend
      body: "*"
    - selector: sluice.v1.WebhookService.ListEvents
      get: /v1/orgs/{org}/events
