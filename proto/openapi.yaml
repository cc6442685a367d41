# What the protos and http.yaml cannot say. internal/platform/openapi adds their routes and messages to this.
openapi: 3.0.3
info:
  title: Sluice
  description: A gateway in front of durable money processes.
  version: v1
servers: [{url: /}]
security: [{bearer: []}]

# Fields that every request must give, and every answer has. An answer also has each of its scalars and lists.
x-required:
  Account: [available, held]
  AuditRecord: [time]
  Batch: [account, file]
  Beneficiary: [name]
  Case: [title]
  Correction: [from, to, amount]
  CreateEndpointRequest: [id, url]
  CreateEndpointResponse: [endpoint]
  DecideRequest: [decisionId, verdict]
  DecideResponse: [status]
  Entry: [availableChange, heldChange, available, held, time]
  Event: [timestamp, data]
  EventData: [status]
  GetAccountResponse: [account]
  GetStatusResponse: [status]
  Limits: [currency]
  Money: [value, currency]
  Onboarding: [account, currency, holder]
  Party: [name]
  Payment: [account, amount, beneficiary]
  Reconciliation: [file]
  ResendRequest: [eventNumber]
  StartRequest: [id]
  StartResponse: [status]

# The routes that server/http.go serves by hand. Each gets the error answer too.
paths:
  /v1/orgs/platform/statements:
    post:
      operationId: ReconciliationService_UploadStatement
      tags: [ReconciliationService]
      description: Stores a statement, for an operator. The body is the file itself, of at most 1 GiB.
      requestBody: &file
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "200": &stored
          description: The file is stored.
          content:
            application/json:
              schema:
                type: object
                required: [file]
                properties:
                  file: {type: string, description: "The file's SHA-256, in hexadecimal."}
                  size: {type: string, format: int64, description: In bytes. Left out for an empty file.}

  /v1/orgs/{org}/files:
    post:
      operationId: FileService_UploadFile
      tags: [FileService]
      description: Stores a batch's rows, for a maker. The body is the file itself, of at most 1 GiB.
      parameters:
        - {name: org, in: path, required: true, schema: {type: string}}
      requestBody: *file
      responses:
        "200": *stored

  /v1/orgs/{org}/accounts/{id}/statement.csv:
    get:
      operationId: AccountService_DownloadStatementCSV
      tags: [AccountService]
      description: Gives an account's statement for a spreadsheet.
      parameters: &statementParameters
        - {name: org, in: path, required: true, schema: {type: string}}
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: from, in: query, schema: {type: string, format: date}, description: "The first day in UTC. Left out, it is the first of the last day's month."}
        - {name: to, in: query, schema: {type: string, format: date}, description: "The last day. Left out, it is today."}
      responses:
        "200":
          description: A row of headings, the opening balance, a row for each line, and the closing balance.
          content:
            text/csv: {schema: {type: string}}

  /v1/orgs/{org}/accounts/{id}/statement.xml:
    get:
      operationId: AccountService_DownloadStatementXML
      tags: [AccountService]
      description: Gives an account's statement for accounting software.
      parameters: *statementParameters
      responses:
        "200":
          description: A camt.053.001.08.
          content:
            application/xml: {schema: {type: string}}
  /v1/orgs/{org}/payments.csv:
    get:
      operationId: WorkflowService_DownloadPayments
      tags: [WorkflowService]
      description: Gives all payments that pass the filters, batch items included. The filters are those of the list of processes.
      parameters:
        - &org {name: org, in: path, required: true, schema: {type: string}}
        - &text {name: text, in: query, schema: {type: string}}
        - &account {name: account, in: query, schema: {type: string}}
        - &minAmount {name: minAmount, in: query, schema: {type: string}}
        - &maxAmount {name: maxAmount, in: query, schema: {type: string}}
        - &startedAfter {name: startedAfter, in: query, schema: {type: string}}
        - &startedBefore {name: startedBefore, in: query, schema: {type: string}}
        - &state {name: state, in: query, schema: {type: string}}
        - &wait {name: wait, in: query, schema: {type: string}}
        - &reference {name: reference, in: query, schema: {type: string}}
        - &olderThan {name: olderThan, in: query, schema: {type: string}}
        - &newerThan {name: newerThan, in: query, schema: {type: string}}
        - &metadata {name: metadata, in: query, style: deepObject, explode: true, schema: {type: object, additionalProperties: {type: string}}}
      responses:
        "200":
          description: A row of headings, and a row for each payment, newest first.
          content:
            text/csv: {schema: {type: string}}

  /v1/orgs/{org}/trail.csv:
    get:
      operationId: WorkflowService_DownloadTrails
      tags: [WorkflowService]
      description: Gives the history of each process that passes the filters, which are those of the list of processes.
      parameters: [*org, *text, *account, *minAmount, *maxAmount, *startedAfter, *startedBefore, *state, *wait, *reference, *olderThan, *newerThan, *metadata,
        {name: kind, in: query, schema: {type: string}}, {name: withItems, in: query, schema: {type: boolean}}]
      responses:
        "200": &trail
          description: A row of headings, and a row for each event.
          content:
            text/csv: {schema: {type: string}}

  /v1/orgs/{org}/workflows/{id}/trail.csv:
    get:
      operationId: WorkflowService_DownloadTrail
      tags: [WorkflowService]
      description: Gives the history of one process.
      parameters:
        - *org
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": *trail

  /v1/orgs/{org}/workflows/{id}/items.csv:
    get:
      operationId: BatchService_DownloadItems
      tags: [BatchService]
      description: Gives all of a batch's items.
      parameters:
        - {name: org, in: path, required: true, schema: {type: string}}
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: A row of headings, and a row for each item.
          content:
            text/csv: {schema: {type: string}}

  /v1/orgs/{org}/workflows/{id}/report.csv:
    get:
      operationId: ReconciliationService_DownloadReport
      tags: [ReconciliationService]
      description: Gives all of a reconciliation's report.
      parameters:
        - {name: org, in: path, required: true, schema: {type: string}}
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: A row of headings, and a row for each line.
          content:
            text/csv: {schema: {type: string}}

  /v1/callbacks/{partner}:
    post:
      operationId: Callback
      tags: [Partners]
      description: Takes a partner's event, signed as Standard Webhooks.
      security: []
      parameters:
        - {name: partner, in: path, required: true, schema: {type: string}, description: Its name in the config.}
        - {name: webhook-id, in: header, required: true, schema: {type: string, maxLength: 256}, description: The same on every attempt.}
        - {name: webhook-timestamp, in: header, required: true, schema: {type: string}, description: Unix seconds.}
        - {name: webhook-signature, in: header, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Callback"}}
      responses:
        "200":
          description: The event is on disk.
          content:
            application/json: {schema: {type: object, properties: {}}}

  /v1/codec/decode:
    post:
      operationId: DecodePayloads
      tags: [Operations]
      description: Decrypts payloads for Temporal's own tools. For staff.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TemporalPayloads"}}
      responses:
        "200":
          description: The same payloads, with Sluice's decrypted.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TemporalPayloads"}}

  /healthz:
    get:
      operationId: Alive
      tags: [Operations]
      description: Answers while the server is running.
      security: []
      responses:
        "200": &ok
          description: All is well.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {type: string, enum: [ok]}}}

  /readyz:
    get:
      operationId: Ready
      tags: [Operations]
      description: Says whether calls can be served right now.
      security: []
      responses:
        "200": *ok

  /openapi.json:
    get:
      operationId: OpenAPI
      tags: [Operations]
      description: Gives this document.
      security: []
      responses:
        "200":
          description: An OpenAPI 3 document.
          content:
            application/json: {schema: {type: object, additionalProperties: true}}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}

  responses:
    Error:
      description: The request failed. Branch on the reason in the first detail.
      headers:
        Retry-After: {schema: {type: integer}, description: "In seconds, if sending it again later will help."}
      content:
        application/json: {schema: {$ref: "#/components/schemas/Error"}}

  schemas:
    Error:
      type: object
      description: A google.rpc.Status.
      required: [code, message, details]
      properties:
        code: {type: integer, description: The gRPC code.}
        message: {type: string, description: For people.}
        details:
          type: array
          minItems: 1
          items:
            oneOf:
              - $ref: "#/components/schemas/ErrorInfo"
              - $ref: "#/components/schemas/BadRequest"
              - $ref: "#/components/schemas/RetryInfo"
    ErrorInfo:
      type: object
      required: ["@type", reason, domain]
      properties:
        "@type": {type: string, enum: [type.googleapis.com/google.rpc.ErrorInfo]}
        reason: {type: string, example: INVALID_REQUEST}
        domain: {type: string, enum: [sluice]}
    BadRequest:
      type: object
      required: ["@type", fieldViolations]
      properties:
        "@type": {type: string, enum: [type.googleapis.com/google.rpc.BadRequest]}
        fieldViolations:
          type: array
          items:
            type: object
            required: [description]
            properties:
              field: {type: string, example: payment.amount.value}
              description: {type: string}
    RetryInfo:
      type: object
      required: ["@type", retryDelay]
      properties:
        "@type": {type: string, enum: [type.googleapis.com/google.rpc.RetryInfo]}
        retryDelay: {type: string, example: 2s}

    Callback:
      type: object
      required: [type]
      properties:
        type:
          type: string
          description: >-
            Sluice acts on transfer.settled, .declined, .received and .returned, and on verification.passed, .failed
            and .review, which all need data. Any other is only stored.
        data:
          type: object
          additionalProperties: true
          properties:
            reference: {type: string, description: Required for all but transfer.received.}
            amount: {$ref: "#/components/schemas/MoneyInput"}
            id: {type: string, description: The partner's own id for money that it received or that came back.}
            org: {type: string, description: Where received money is addressed.}
            account: {type: string}
            sender: {type: object, properties: {name: {type: string}}}
            reason: {type: string}

    TemporalPayloads:
      type: object
      properties:
        payloads:
          type: array
          items:
            type: object
            additionalProperties: true
            properties:
              metadata: {type: object, additionalProperties: {type: string, format: byte}}
              data: {type: string, format: byte}
