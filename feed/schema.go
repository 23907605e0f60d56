package feed

import _ "embed" // for JSONSchema

// JSONSchema describes every message, in JSON Schema 2020-12.
//
//go:embed message.schema.json
var JSONSchema string
