openapi: 3.1.0
info:
  title: Munchable
  version: "1"
  description: >-
    Look up a barcode, get a verdict for a health profile, and add missing products. Any request
    can be refused with a 4xx or 5xx whose body is an Error. Answers may gain fields.
security: [{token: []}, {cookie: []}]

paths:
  /api/devices:
    post:
      operationId: createDevice
      summary: Get a token for an anonymous device
      security: []
      responses:
        "200":
          description: The token, which cannot be shown again.
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: {type: string}
        default: &refused {$ref: "#/components/responses/Refused"}

  /api/profile:
    get:
      operationId: readProfile
      summary: Read the caller's conditions
      security: &anyone [{}, {token: []}, {cookie: []}]
      responses: &profile
        "200":
          description: The stored profile.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Profile"}
        default: *refused
    put:
      operationId: writeProfile
      summary: Replace the caller's conditions
      description: >-
        Nothing is stored unless `consent` is true. `consent: false` withdraws it, and erases all
        of the caller's health data.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Profile"}
      responses: *profile

  /api/lookup:
    get:
      operationId: lookUp
      summary: Find a product and its verdict
      security: *anyone
      parameters:
        - name: barcode
          in: query
          required: true
          description: As scanned or typed, or a GS1 Digital Link.
          schema: {type: string}
        - name: symbology
          in: query
          description: The scanner's, such as `upc_e`. It settles eight digits that read two ways.
          schema: {type: string}
      responses:
        "200":
          description: The answer, also for a product that we do not hold.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Lookup"}
        default: *refused

  /api/search:
    get:
      operationId: search
      summary: Find products by name or brand
      security: []
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The best matches first.
          content:
            application/json:
              schema:
                type: object
                required: [products]
                properties:
                  products:
                    type: array
                    items:
                      type: object
                      required: [barcode, name, brand]
                      properties:
                        barcode: &barcode {$ref: "#/components/schemas/Barcode"}
                        name: {type: string}
                        brand: {type: string}
        default: *refused

  /api/barcode:
    post:
      operationId: readBarcode
      summary: Find the barcode in a photo
      security: *anyone
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [photo]
              properties:
                photo: &photo
                  description: JPEG, PNG, WebP or HEIC, up to 20 MB. It is read and discarded.
                  type: string
                  contentMediaType: application/octet-stream
      responses:
        "200":
          description: The largest barcode in view.
          content:
            application/json:
              schema:
                type: object
                required: [barcode]
                properties:
                  barcode: *barcode
        default: *refused

  /api/ocr:
    post:
      operationId: readLabel
      summary: Read the ingredients in a photo
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [photo, barcode]
              properties:
                photo: *photo
                barcode: {type: string}
      responses:
        "200":
          description: The read. Nothing has been saved.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Read"}
        default: *refused

  /api/contributions:
    post:
      operationId: contribute
      summary: Save a read
      description: The text must be exactly as read. The same request again gets the first answer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [barcode, text, receipt]
              properties:
                barcode: {type: string}
                text: {type: string}
                receipt: {type: string}
                name: {type: [string, "null"]}
                brand: {type: [string, "null"]}
      responses:
        "200":
          description: The read is saved, whether or not it earned.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Contribution"}
        default: *refused
    get:
      operationId: listMonths
      summary: See what each month has earned
      description: An anonymous device gets 403.
      responses:
        "200":
          description: This month, and earlier ones newest first.
          content:
            application/json:
              schema:
                type: object
                required: [current, history]
                properties:
                  current: {$ref: "#/components/schemas/Month"}
                  history: {type: array, items: {$ref: "#/components/schemas/Month"}}
        default: *refused

  /api/reports:
    post:
      operationId: report
      summary: Report a product's ingredients as wrong
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [barcode, reason]
              properties:
                barcode: {type: string}
                reason: {type: string, description: Free text, maxLength: 2000}
      responses:
        "201":
          description: The list gives no clear verdict until an operator decides.
          content:
            application/json:
              schema:
                type: object
                required: [barcode, reported]
                properties:
                  barcode: *barcode
                  reported: {const: true}
        default: *refused

  /api/checkout:
    post:
      operationId: startCheckout
      summary: Start subscribing to Premium
      description: Needs an account with a confirmed address. Banked rewards come off the first bill.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                currency: {type: [string, "null"], examples: [EUR]}
      responses:
        "200":
          description: Stripe's page on which to pay.
          content:
            application/json:
              schema:
                type: object
                required: [url]
                properties:
                  url: {type: string, format: uri}
        default: *refused

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: An account's, from /account/tokens, or a device's, from /api/devices.
    cookie:
      type: apiKey
      in: cookie
      name: munchable
      description: A browser's session. A request that writes also needs `X-CSRFToken`.

  responses:
    Refused:
      description: The request was not carried out.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    Error:
      type: object
      required: [error, message]
      properties:
        error: {type: string, description: A stable word for programs.}
        message: {type: string, description: A sentence for people.}

    Barcode:
      description: The canonical form.
      type: string
      pattern: "^([0-9]{8}|[0-9]{13})$"

    Condition:
      enum: [ibs, coeliac, lactose, reflux, gluten, crustaceans, eggs, fish, peanuts, soybeans,
             milk, nuts, celery, mustard, sesame, sulphites, lupin, molluscs]

    Verdict:
      description: From worst to best. Only `clear` means that nothing was found.
      enum: [avoid, caution, unknown, clear]

    Doubt:
      description: A reason why a product that would be clear may be unknown.
      enum: [low_confidence, reported, unconfirmed]

    Reason:
      description: Why a contribution earned (the first two), or the condition that it failed.
      enum: [new_product, month_already_free, no_account, low_confidence, already_known,
             already_contributed, already_paid, daily_limit, same_label]

    Profile:
      type: object
      required: [conditions, consent]
      properties:
        conditions: {type: array, items: {$ref: "#/components/schemas/Condition"}}
        consent: {type: boolean}

    Lookup:
      type: object
      required: [barcode, product, verdict, verdicts, findings, household]
      properties:
        barcode: *barcode
        product:
          description: Null when we hold nothing.
          oneOf: [{$ref: "#/components/schemas/Product"}, {type: "null"}]
        <<: &check
          verdict:
            description: The worst of this person's verdicts. Null with nothing to check.
            oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]
          verdicts:
            type: object
            propertyNames: {$ref: "#/components/schemas/Condition"}
            additionalProperties: {$ref: "#/components/schemas/Verdict"}
          findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        household:
          description: The others in the caller's household. They do not count in `verdict` above.
          type: array
          items:
            type: object
            required: [name, verdict, verdicts, findings]
            properties:
              name: {type: string}
              <<: *check

    Product:
      type: object
      required: [name, brand, text, source, readAt, doubts, credit]
      properties:
        name: {type: string}
        brand: {type: string}
        text: {type: string, description: The ingredient list.}
        source: {enum: [contribution, import]}
        readAt: {type: string, format: date-time}
        doubts: {type: array, items: {$ref: "#/components/schemas/Doubt"}}
        credit: {type: [string, "null"], description: An attribution to show with the data.}

    Finding:
      description: One reason for a verdict. A finding whose verdict is clear is a note.
      type: object
      required: [condition, verdict, ingredient, reason, span]
      properties:
        condition:
          description: Null for the personal avoid list.
          oneOf: [{$ref: "#/components/schemas/Condition"}, {type: "null"}]
        verdict: {$ref: "#/components/schemas/Verdict"}
        ingredient: {type: string}
        reason: {type: string}
        span:
          description: Start and end in `product.text`, in code points. Null if it is not there.
          type: [array, "null"]
          items: {type: integer}
          minItems: 2
          maxItems: 2

    Read:
      type: object
      required: [barcode, text, confidence, confident, advice, notice, receipt]
      properties:
        barcode: *barcode
        text: {type: string}
        confidence: {type: number, minimum: 0, maximum: 1}
        confident: {type: boolean, description: Only a confident read can earn or be clear.}
        advice: {type: array, items: {type: string}, description: How to take a better photo.}
        notice: {type: [string, "null"], description: To be shown before saving.}
        receipt: {type: string, description: Lets this caller save this text once.}

    Contribution:
      type: object
      required: [barcode, earned, reason, message, points]
      properties:
        barcode: *barcode
        earned: {type: boolean}
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: string}
        points: {type: integer, description: Points have no money value.}

    Month:
      type: object
      required: [period, newProducts, percent, creditPence, status]
      properties:
        period: {type: string, pattern: "^[0-9]{4}-[0-9]{2}$"}
        newProducts: {type: integer, minimum: 0}
        percent: {type: integer, minimum: 0, maximum: 100}
        creditPence: {type: integer, description: In minor units of the user's currency.}
        status: {enum: [provisional, earned, applying, applied, withdrawn]}
