package statement

// Message is the sort of statement. It is empty for a table, such as CSV. It is stored.
type Message string

// The messages.
const (
	Camt052 Message = "camt.052"
	Camt053 Message = "camt.053"
	Camt054 Message = "camt.054"
	MT940   Message = "MT940"
	MT942   Message = "MT942"
	BAI2    Message = "BAI2"
)

// camtMessages go by the name of a statement's element.
var camtMessages = map[string]Message{"Rpt": Camt052, "Stmt": Camt053, "Ntfctn": Camt054}
