package statement

import (
	"slices"
	"strings"
)

// role is what a column holds.
type role int

const (
	roleDate role = iota
	roleAmount
	roleDebit
	roleCredit
	roleDirection
	roleCurrency
	roleReference
	roleAccount
	roleText
	roleCounterparty
	roleStatus
	roleID
	roleCount
)

var roleNames = [roleCount]string{
	"date", "amount", "debit", "credit", "direction", "currency", "reference", "account", "text", "counterparty", "status", "id",
}

// usualHeadings are folded, and the better come first.
//
//nolint:misspell // They are in many languages.
var usualHeadings = [roleCount][]string{
	roleDate: strings.Fields(`bookingdate bookdate bookedon bookedat booked postingdate postdate posteddate dateposted entrydate
		buchungstag buchungsdatum buchung boekdatum boekingsdatum datecomptable datedecomptabilisation fechacontable datacontabile
		bokforingsdag bokforingsdatum bogforingsdato bokforingsdato kirjauspaiva dataksiegowania
		date datum fecha data dato settlementdate settleddate settledon settledat completeddate datecompleted
		transactiondate txndate transdate paymentdate transactiedatum transaktionsdatum dateoperation datedoperation
		datedeloperation fechaoperacion fechadeoperacion dataoperazione dataoperacji datamovimento
		valuedate valutadatum wertstellung datedevaleur datevaleur fechavalor datavaluta rentedatum datetime timestamp createdat created`),
	roleAmount: strings.Fields(`amount transactionamount signedamount bookedamount settledamount settlementamount paymentamount amt
		betrag umsatz bedrag transactiebedrag montant importe importo montante valor kwota belopp belob belop maara castka
		netamount net grossamount gross value sum`),
	roleDebit: strings.Fields(`debit debits debitamount amountdebit debitamt dr paidout moneyout out outflow withdrawal withdrawals
		withdrawalamount soll belastung ausgang lastschrift af debet debe cargo cargos debito dare addebiti uscite obciazenia`),
	roleCredit: strings.Fields(`credit credits creditamount amountcredit creditamt cr paidin moneyin in inflow deposit deposits
		depositamount haben gutschrift eingang bij kredit haber abono abonos credito avere accrediti entrate uznania`),
	roleDirection: slices.Concat(strings.Fields(`direction debitcredit creditdebit debitorcredit creditordebit drcr crdr dc cd
		cdtdbtind creditdebitindicator debitcreditindicator dcindicator inout sollhaben sollhabenkennzeichen sh afbij debetcredit
		sens segno signo sign`), vagueDirectionHeadings),
	roleCurrency: strings.Fields(`currency currencycode ccy curr cur wahrung waehrung whg devise monnaie munt muntsoort
		moneda divisa moeda waluta mena valuutta valuta`),
	roleReference: strings.Fields(`endtoendid endtoendreference endtoendref endtoend e2eid eref kundenreferenzendtoend
		reference ref paymentreference paymentref customerreference clientreference yourreference yourref merchantreference
		referencenumber referenceno referenceid refno transactionreference transactionref referenz kundenreferenz zahlungsreferenz
		referentie betalingskenmerk kenmerk referencia riferimento referencja referens referanse viite`),
	roleAccount: strings.Fields(`account accountnumber accountno accountid accountiban auftragskonto ibanauftragskonto rekening
		rekeningnummer ibanbban compte numerodecompte cuenta conto conta konto kontonummer iban`),
	roleText: strings.Fields(`remittanceinformation remittanceinfo remittance description narrative details text memo purpose message
		verwendungszweck beschreibung buchungstext omschrijving mededelingen libelle communication concepto descripcion
		descrizione causale descricao tytul opis tekst`),
	roleCounterparty: strings.Fields(`counterparty counterpartyname payee beneficiary beneficiaryname payer name
		begunstigterzahlungspflichtiger beguenstigterzahlungspflichtiger auftraggeberempfanger empfanger naamtegenpartij
		naam beneficiaire beneficiario`),
	roleStatus: strings.Fields(`status state statut estado stato`),
	roleID:     strings.Fields(`bankreference bankref transactionid entryid bankreferenz`),
}

var (
	// vagueDirectionHeadings head a direction in some files, and a kind of transfer in others.
	vagueDirectionHeadings = strings.Fields(`type transactiontype entrytype indicator typ art tipo`)
	// vagueAccountHeadings head the account in some files, and the counterparty's in others.
	vagueAccountHeadings = strings.Fields(`iban kontonummer`)

	unbookedWords = strings.Fields(`pending pdng processing scheduled authorised authorized reserved unsettled failed declined
		rejected cancelled canceled reverted vorgemerkt umsatzvorgemerkt enattente pendiente`)
	// summaryWords begin the label of an undated row that is no entry.
	summaryWords = strings.Fields(`total totals totale totales totaux subtotal grandtotal nettotal sum summe summa suma
		zwischensumme gesamt gesamtsumme gesamtbetrag totaal somme razem balance saldo solde kontostand`)
	// balanceLabels mark a row that is no entry even if it has a date.
	balanceLabels = strings.Fields(`openingbalance closingbalance beginningbalance endingbalance balancebroughtforward
		balancecarriedforward anfangssaldo endsaldo schlusssaldo beginsaldo eindsaldo soldeinitial soldefinal saldoinicial
		saldofinal saldoiniziale saldofinale`)

	// monthNames are the beginnings of each month's name in English, German, Dutch, French, Spanish, Italian and Portuguese.
	monthNames = [12][]string{
		{"jan", "ene", "gen"}, {"feb", "fev"}, {"mar", "mrz", "mrt", "maa", "mae"}, {"apr", "avr", "abr"},
		{"may", "mai", "mei", "mag"}, {"jun", "juin", "giu"}, {"jul", "juil", "lug"}, {"aug", "aou", "ago"},
		{"sep", "set"}, {"oct", "okt", "ott", "out"}, {"nov"}, {"dec", "dez", "dic"},
	}
)

func beginsWithAny(word string, beginnings []string) bool {
	return slices.ContainsFunc(beginnings, func(b string) bool { return strings.HasPrefix(word, b) })
}
