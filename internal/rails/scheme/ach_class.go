package scheme

// ACHClass gives the entry class and the description that the payee sees, by ISO 20022's purpose code.
// PPD is for a person's account and CCD for a company's, and only the purpose says which it is.
func ACHClass(purpose string) (class, description string) {
	switch purpose {
	case "SALA", "PAYR", "BONU", "COMM":
		// Nacha has required this word for wages and the like since 20 March 2026.
		return "PPD", "PAYROLL"
	case "PENS":
		return "PPD", "PENSION"
	case "BENE", "SSBE", "BECH":
		return "PPD", "BENEFIT"
	case "ALMY", "ANNI", "GIFT", "MP2P":
		return "PPD", "PAYMENT"
	default:
		return "CCD", "PAYMENT"
	}
}
