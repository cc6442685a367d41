openapiOptions:
  file:
    - file: sluice/v1/account.proto
      option:
        info:
          title: Sluice
          description: A gateway in front of durable money processes.
          version: v1
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: The word Bearer, a space, and a JWT.
        security:
          - securityRequirement:
              bearer: {}
