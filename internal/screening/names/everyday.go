package names

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/ccojocar/zxcvbn-go/data"
)

// usual is how a word is used by those who do not mean a listed party.
type usual uint8

const (
	unheardOf usual = iota
	rareWord
	rareName
	plainName
	frequentName
	// A commonest name is one of the lexicon's, which millions bear.
	commonest
	place
	plainWord
	frequentWord
	// A linkWord stands before or after a name, and is no part of it.
	linkWord
)

func (u usual) nameLike() bool { return u <= commonest && u != rareWord }

// These tables are model-written. They add to the English words and American names of zxcvbn.
//
//nolint:misspell // the words are in many languages
const (
	linkWords = `
		to from for by with via at on in re ref attn and or per as is was has payment pay paid invoice inv transfer order
		beneficiary payee payer remitter sender client customer supplier account acct branch floor suite apt mr mrs ms miss dr herr frau mme sr sra
		an für fuer von und bei mit pour par et chez para por con y e voor aan en dla od`
	paymentWords = `
		rent salary wages payroll bonus refund deposit fee fees loan instalment installment premium dividend tax vat receipt balance
		purchase goods delivery shipment contract subscription membership tuition donation gift expenses commission settlement advance
		maintenance repair repairs catering leasing consultancy contracting distribution logistic holdings pharmacy offshore online
		january february march april may june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
		street road avenue ave av rd lane drive boulevard blvd square unit apartment flat box po house tower park plaza
		head headquarters division representative subsidiary zone free district region province county port terminal airport
		eur usd gbp chf aed cny jpy rub iban bic swift sepa ach no nr id
		rechnung miete gehalt lohn zahlung überweisung beitrag kaution nebenkosten lieferung auftrag bestellung vertrag kunde danke
		straße str platz weg allee filiale niederlassung zweigniederlassung handel bau verein stiftung januar februar märz mai juni juli oktober dezember
		facture loyer salaire paiement virement commande cotisation remboursement acompte merci rue chemin place succursale agence société
		janvier février mars avril juin juillet août septembre octobre novembre décembre
		factura alquiler nómina pago transferencia pedido cuota servicio gracias calle avenida carrera paseo piso sucursal oficina casa
		enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
		inmobiliaria distribuidora comercializadora importadora exportadora construcciones transportes productos farmacia agricola
		fattura affitto stipendio pagamento bonifico saldo ordine piazza viale corso fatura renda aluguel salário rua praça
		factuur huur salaris betaling straat laan faktura czynsz przelew ulica ul kira ödeme maaş cadde caddesi sokak şubesi ticaret sanayi
		оплата счет договор аренда зарплата улица филиал банк компания завод شركة بنك فرع شارع`
	places = `
		afghanistan albania algeria angola argentina armenia australia austria azerbaijan bahrain bangladesh belarus belgium bolivia bosnia herzegovina
		brazil brasil bulgaria cambodia canada chile china colombia congo croatia cuba cyprus denmark deutschland ecuador egypt emirates españa estonia
		ethiopia finland france georgia germany ghana greece guatemala honduras hungary india indonesia iran iraq ireland israel italia italy japan
		jordan kazakhstan kenya korea kosovo kuwait latvia lebanon libya lithuania luxembourg macedonia malaysia mali malta mexico moldova morocco myanmar
		nederland netherlands nicaragua nigeria norway oman pakistan palestine panama paraguay peru philippines poland polska portugal qatar romania russia
		saudi serbia singapore slovakia slovenia somalia spain sudan sweden switzerland syria taiwan tanzania thailand tunisia turkey uganda ukraine
		uruguay uzbekistan venezuela vietnam yemen zimbabwe africa america asia europe europa arab gulf caribe caribbean baltic caspian baikal
		panamericana intercontinental mediterranean
		amman amsterdam ankara antwerp athens baghdad baku bangkok barcelona beijing beirut belgrade berlin bogota bratislava brussels bucharest budapest
		cairo cali caracas casablanca copenhagen damascus delhi dhaka doha dubai dhabi dublin frankfurt geneva guadalajara guangzhou hamburg havana
		helsinki hong kong istanbul izmir jakarta jeddah kabul karachi kiev kyiv lagos lahore lima limassol lisbon lisboa london lyon madrid manchester manila
		marseille medellin milan milano minsk monterrey moscow mumbai munich münchen muscat nairobi nicosia oslo paris prague riga riyadh roma rome
		rotterdam seoul sevastopol sevilla shanghai sharjah shenzhen sofia stockholm sydney tabuk tallinn tbilisi tehran tokyo toronto tripoli tunis
		valencia vienna wien vilnius warsaw warszawa york zagreb zürich`
)

// everyday is built when the first list is, so that a program that screens nothing does not pay for it.
var everyday = sync.OnceValue(func() map[string]usual {
	all := map[string]usual{}
	rank := func(file string, use func(rank int) usual) {
		var ranked struct{ List []string }
		if err := json.Unmarshal(data.MustAsset("data/"+file+".json"), &ranked); err != nil {
			panic(err) // The file is compiled in.
		}
		for i, text := range ranked.List {
			all[text] = max(all[text], use(i))
		}
	}
	rank("English", func(i int) usual {
		return []usual{frequentWord, plainWord, plainWord, plainWord, rareWord}[min(i/4000, 4)]
	})
	// zxcvbn has each word in one file only, so many a plain one is among its passwords.
	rank("Passwords", func(int) usual { return plainWord })
	for file, frequent := range map[string]int{"Surnames": 2000, "MaleNames": 700, "FemaleNames": 1500} {
		rank(file, func(i int) usual {
			return []usual{frequentName, plainName, plainName, plainName, rareName}[min(i/frequent, 4)]
		})
	}
	for use, table := range []string{place: places, frequentWord: paymentWords, linkWord: linkWords} {
		for text := range strings.FieldsSeq(table) {
			all[romanize(text)] = usual(use)
		}
	}
	return all
})

func usualOf(w *word) usual {
	switch use := w.everyday; {
	case use == linkWord, w.role == proper:
		return use
	case w.role == commonName && w.meaning == "":
		// An ending such as "vich" is that of family names too.
		return use
	case w.role == commonName:
		return commonest
	default:
		return frequentWord
	}
}

var usualRarities = [...]float64{
	rareWord: 0.7, rareName: 0.75, plainName: 0.6, frequentName: 0.42, commonest: 0.35,
	place: 0.4, plainWord: 0.4, frequentWord: 0.25, linkWord: 0.1,
}

// rarity is how much it says that a text has a word. At 1, the word is enough by itself.
func rarity(w *word) float64 {
	use := usualOf(w)
	switch {
	case !w.role.identifies():
		return min(w.weight, 0.15)
	case w.role == number && len(w.text) >= 5 && w.text[0] >= 'a':
		// A registration, such as an aircraft's.
		return 0.9
	case use != unheardOf:
		return usualRarities[use]
	case w.vowelless:
		return min(0.15*float64(len(w.text)+1), 1.2) * w.weight
	}
	return []float64{0, 0.2, 0.3, 0.53, 0.78, 0.9, 1.05, 1.2, 1.35, 1.5, 1.7}[min(len(w.text), 10)] * w.weight
}
