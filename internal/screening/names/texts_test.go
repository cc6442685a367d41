package names_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// wording makes texts from forms and words, all model-written. In a form, {slot} stands for one of that slot's choices.
type wording map[string]string

var slot = regexp.MustCompile(`\{\w+\}`)

func (w wording) fill(random *rand.Rand, form string) string {
	return slot.ReplaceAllStringFunc(form, func(name string) string {
		if name == "{n}" {
			return fmt.Sprint(1 + random.IntN([]int{30, 300, 90000}[random.IntN(3)]))
		}
		choices := strings.Split(w[name[1:len(name)-1]], "|")
		return w.fill(random, strings.TrimSpace(choices[random.IntN(len(choices))]))
	})
}

// tuning was in view while the rules were set. @ stands for a listed name.
var tuning = wording{
	"carrier": `{company} FBO @|@ c/o {company}|Mr {person} and @|@ and {person}|@ {address}|@, {address}|@ {city} Branch|{person} t/a @|
		Payment to @ for invoice {n}|{memo} @|@ {memo}|Please forward the funds to @ before Friday|Rechnung {n} an @ vom {month}|
		{person} / @|@ Cargo Services GmbH|on behalf of @, ref {n}|{person} @|INV{n}/@/{city}|@, ve`,
	"clean": `{memo}|{memo}|{memo} {person}|{memo} - {company}|{address}|{person}, {address}|{person} and {person}|{person} {person}|
		{company} {city} Branch|{person} t/a {company}|{company} c/o {person}|{company}, {address}|{company} FBO {person}|{sentence}|{sentence}`,
	"memo": `Invoice {n} {thing}|Rent {month} flat {n}|Salary {month}|Miete {month} Wohnung {n}|Facture {n} loyer {month}|Pago factura {n} {city}|
		Refund order {n} {thing}|Fattura n. {n} saldo|{thing} {month}|PO {n} {thing} and {thing}|Gehalt {month} Personalnummer {n}|Оплата по счету {n}`,
	"sentence": `Thanks for dinner last night {given}, see you in {city}|Second progress payment for {thing} at {address}, as agreed with {person}|
		Happy birthday {given}! Love from {given} and {given}|Deposit for the summer tour {n}, green light from {company}|
		Donation to the forest and stream fund in memory of {person}|Vielen Dank für die schnelle Lieferung nach {city}, Grüße {given}|
		Anticipo para la compra de material de obra en {city}|Final settlement under the contract with {company} of {month}, less bank charges, for {thing} delivered to {address}`,
	"thing": `consulting services|steel pipes|office supplies|air freight|digital marketing|general cargo|car insurance|spare parts|sea transport|
		security deposit|legal fees|oil change|hotel booking|bike repair|IT support|school fees|power supply|medical equipment|travel expenses`,
	"month":   `January|March|May|June|August|Oktober|avril|enero|Q3|12/2026`,
	"address": `{n} {street}, {city}|{street} {n} {city}|Unit {n}, {n} {street}, {city}`,
	"street": `High Street|Victoria Road|Marina Drive|Hauptstraße|Rue de la Paix|Calle Mayor|Av Libertador|Via Roma|Sheikh Zayed Road|Forest Lane|
		Atlantic Avenue|Jalan Sultan Ismail|ul. Długa|Calle San Jose|King Abdul Aziz Street|Neptune Way|Avenida Santa Maria|Istiklal Caddesi`,
	"city":    `London|Dover|Berlin|Dubai|Madrid|Caracas|Singapore|Leeds|Porto|Cali|Hong Kong|Istanbul|San Antonio|Karachi|Gdansk|Sierra Vista`,
	"company": `{brand} {business} {form}|{brand} {business} {form}|{family} {business}|{brand} {brand} {form}|{family} & {family} {form}`,
	"brand":   `Acme|Star|Global|Atlas|Blue Sky|Orion|Pioneer|Phoenix|Nordwind|Delta|Golden|Horizon|Al Noor|Crown|Sunrise|Belletech|Alpha|Eagle|Pacific|Vega`,
	"business": `General Trading|Consulting|Shipping|Industrial Solutions|Logistics|Bank|Bakery|Investment|Engineering|Travel|Motors|Inversiones|Bau|
		International|Holding|Exchange|Electronics`,
	"form":   `Ltd|LLC|GmbH|S.A.|Inc|BV|FZE|Co|Limited`,
	"person": `{given} {family}|{unlisted}|{unlisted}`,
	"given": `Jane|Maria|Daniel|Jose|Ahmed|Fatima|Wei|Olga|Carlos|Amina|Sabrina|Thomas|Priya|Ali|Luis|Sergey|Hans|Emma|Yousef|Amber|Pierre|Min|
		Juan Carlos|Ana Maria|Omar|Reza`,
	"family": `Smith|Garcia|Müller|Khan|Chen|Ivanova|Rossi|Haddad|Patel|Lopez|Kowalski|Dubois|Yilmaz|Okafor|Silva|Nguyen|Morales|Rahman|Kim|Jensen|Castro`,
}

// heldOut shares no form with tuning, and no rule was set by its errors.
var heldOut = wording{
	"carrier": `{company} for the benefit of @|{person} c/o @|@ & {person}|{person}, @|@ {address}|@ ({city} office)|{company} dba @|
		Wire for @ re contract {n}|{memo}, @|@ - {memo}|We confirm that @ will receive the goods in {city}|Virement pour @ facture {n}|
		Attn {person} @ {city}|@ Representative Office {city}|Pago a @ por servicios|ref {n} @ thanks|@ {person}|{company} @`,
	"clean": `{memo}|{memo}|{person} {memo}|{company}: {memo}|{address}|{person} {address}|{person} & {person}|{person}, {person}|
		{company} ({city} office)|{company} dba {company}|{person} c/o {company}|{company} {address}|Mr {person} and Mrs {person}|{sentence}|{sentence}`,
	"memo": `Inv {n} for {thing}|{month} rent apartment {n}|Wages week {n}|Nebenkostenabrechnung {month}|Salaire {month} matricule {n}|Alquiler local {month}|
		Credit note {n} {thing}|Huur {month} kenmerk {n}|{thing} - balance due|Quote {n} {thing} plus {thing}|Czynsz za {month}|Kira bedeli {month}|إيجار شهر {n}`,
	"sentence": `Your share of the holiday house in {city}, cheers {given}|Retainer for {thing} as per our letter to {person} dated {month}|
		Wedding present for {given} and {given}, with all good fortune|Annual membership of the {city} rowing club for {person}|
		Reimbursement of train tickets and meals during the trade fair in {city}|Merci pour le week-end à {city}, bises {given}|
		Acconto per lavori di ristrutturazione presso {address}|Third instalment of the loan from {company}, with interest to the end of {month}, secured on the premises at {address}`,
	"thing": `web design|timber and cement|cleaning|ocean freight|accounting work|fresh fruit|health cover|printer toner|road haulage|
		diesel fuel|translation|dental treatment|conference tickets|roof repairs|cloud hosting|piano lessons|marine paint|lab analysis|gold jewellery`,
	"month":   `February|April|July|September|Dezember|juillet|marzo|H1|03-2027`,
	"address": `{n} {street} {city}|{street} {n}, {n} {city}|Floor {n}, {street}, {city}`,
	"street": `Station Road|Church Lane|Ocean Boulevard|Goethestraße|Avenue Victor Hugo|Paseo de la Reforma|Carrera Bolivar|Corso Garibaldi|Al Wasl Road|
		Jasmine Court|Freedom Square|Nathan Road|Keizersgracht|Rua Dom Pedro|Salah Al Din Street|Martin Luther King Drive|Nevsky Prospekt|MG Road`,
	"city":    `Paris|Bristol|München|Sharjah|Bilbao|Bogota|Kuala Lumpur|Austin|Napoli|Monterrey|Shenzhen|Ankara|Santa Cruz|Lahore|Utrecht|Devon`,
	"company": `{brand} {business} {form}|{brand} {business} {form}|{family} {business} {form}|{brand} {business}|{family} Brothers {form}`,
	"brand":   `Northgate|Apex|United|Titan|Silver Line|Aurora|Summit|Falcon|Rheinland|Omega|Royal|Meridian|Al Amal|Liberty|Oasis|Brightwell|Prime|Lotus|Gulf|Nova`,
	"business": `Import Export|Advisory|Marine Services|Technical Services|Freight|Finance|Foods|Properties|Construction|Tours|Auto Parts|Comercial|Handel|
		Enterprises|Group|Petroleum|Textiles`,
	"form":   `PLC|LLP|AG|SARL|Corp|Pty Ltd|DMCC|S.L.|SpA`,
	"person": `{given} {family}|{unlisted}|{unlisted}`,
	"given": `Sarah|Mariana|David|Miguel|Mustafa|Aisha|Li|Natalia|Jorge|Leila|Serena|Michael|Anil|Hassan|Pedro|Dmitry|Klaus|Sophie|Karim|Jasmine|Marco|Hana|
		Jose Luis|Mary Ann|Tariq|Mehdi`,
	"family": `Taylor|Hernandez|Schneider|Malik|Wong|Petrova|Bianchi|Nasser|Sharma|Ramirez|Nowak|Martin|Demir|Mensah|Pereira|Tran|Vargas|Aziz|Park|Larsen|Torres`,
}

// disguises are ways to write a listed name.
var disguises = []struct {
	name  string
	apply func(*rand.Rand, string) string
}{
	{"as listed", func(_ *rand.Rand, name string) string { return name }},
	{"as spoken", func(_ *rand.Rand, name string) string { return spoken(name) }},
	{"mistyped", func(random *rand.Rand, name string) string {
		letters := []rune(spoken(name))
		i, letter := random.IntN(len(letters)), string(rune('a'+random.IntN(26)))
		return string(letters[:i]) + []string{"", letter, letter + string(letters[i])}[random.IntN(3)] + string(letters[i+1:])
	}},
	{"reordered", func(random *rand.Rand, name string) string {
		words := strings.Fields(spoken(name))
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		return strings.Join(words, " ")
	}},
	{"letter-spaced", func(random *rand.Rand, name string) string {
		name = strings.ReplaceAll(strings.ToUpper(spoken(name)), " ", []string{"", " "}[random.IntN(2)])
		return strings.Join(strings.Split(name, ""), " ")
	}},
	{"invisible characters", func(_ *rand.Rand, name string) string { return strings.Join(strings.Split(spoken(name), ""), "\u200b") }},
}

var capitals = regexp.MustCompile(`\pL+`)

// spoken puts what follows a comma first, and gives each word one capital.
func spoken(name string) string {
	if family, given, found := strings.Cut(name, ", "); found && strings.ToUpper(given) != given {
		name = given + " " + family
	}
	return capitals.ReplaceAllStringFunc(name, func(word string) string {
		letters := []rune(word)
		return string(letters[:1]) + strings.ToLower(string(letters[1:]))
	})
}
