package sheet

import "strings"

// role is what a column holds.
type role int

const (
	// The beneficiary's, whose headings may begin with a word such as "payee".
	roleName role = iota
	roleFirstName
	roleMiddleName
	roleLastName
	roleIBAN
	roleRouting
	roleSortCode
	roleNumber
	roleAccount // An IBAN, an account number or one of the org's own accounts.
	roleBIC
	roleAccountType
	roleStreet
	roleBuilding
	rolePostalCode
	roleTown
	roleRegion
	roleCountry
	roleID

	// The amounts. Only one of them is paid, and it is then found under roleAmount.
	roleAmount
	rolePayout
	roleNet
	roleWage
	roleGross

	roleCurrency
	roleMemo
	rolePurpose
	roleCreditorReference
	roleScheme

	// These are not part of a payment, but it would be wrong to pass over them.
	roleDate
	roleHold
	roleStatus

	roleCount
)

// usualHeadings are folded, and the better come first.
//
//nolint:misspell // They are in many languages.
var usualHeadings = [roleCount]string{
	roleName: `accountholder accountholdername accountname nameonaccount kontoinhaber titulaire titulaireducompte titular rekeninghouder
		tenaamstelling intestatario beneficiary payee recipient creditor empfanger empfaenger zahlungsempfanger zahlungsempfaenger begunstigter
		beguenstigter beneficiaire nomdubeneficiaire beneficiario begunstigde naambegunstigde ontvanger name fullname nomcomplet nometprenom
		nomprenom nombrecompleto nombreyapellidos volledigenaam nominativo nomeecognome cognomeenome nom nombre naam nome employee staffname
		worker mitarbeiter mitarbeiterin arbeitnehmer salarie employe empleado trabajador werknemer medewerker dipendente supplier suppliername
		vendor vendorname lieferant fournisseur proveedor leverancier fornitore`,
	roleFirstName:  `firstname firstnames givenname forename forenames first vorname prenom voornaam voorletters`,
	roleMiddleName: `middlename tussenvoegsel`,
	roleLastName:   `lastname surname familyname last nachname familienname nomdefamille apellidos apellido achternaam cognome`,
	roleIBAN:       `iban ibannumber ibanno ibannr ibannummer ibancode accountiban bankiban codeiban numeroiban codiceiban codigoiban ibanempfanger`,
	roleRouting:    `routingnumber routing routingno aba abanumber abarouting abaroutingnumber routingtransitnumber bankroutingnumber rtn`,
	roleSortCode:   `sortcode banksortcode sortingcode`,
	roleNumber: `accountnumber accountno accountnum accountnr acctno acctnumber accno bankaccountnumber bankaccountno bankaccount kontonummer
		kontonr bankverbindung numerodecompte comptebancaire numerodecuenta cuentabancaria rekeningnummer bankrekening numeroconto contocorrente`,
	roleAccount:     `account acct konto compte cuenta rekening conto ownaccount`,
	roleBIC:         `bic swift swiftcode biccode swiftbic bicswift bankbic codebic codicebic`,
	roleAccountType: `accounttype accttype bankaccounttype typeofaccount`,
	roleStreet:      `street streetname streetaddress addressline1 address1 address strasse adresse rue calle direccion straat adres via indirizzo`,
	roleBuilding:    `building buildingnumber housenumber hausnummer hausnr huisnummer numerocivico civico`,
	rolePostalCode:  `postalcode postcode zip zipcode plz postleitzahl codepostal codigopostal cap`,
	roleTown:        `town city ort stadt wohnort ville ciudad localidad plaats woonplaats citta comune`,
	roleRegion:      `region state province county bundesland provincia provincie`,
	roleCountry:     `country countrycode land pays pais paese nazione`,
	roleID: `id rowid paymentid employeeid employeenumber employeeno empid empno staffid staffnumber staffno payrollid payrollnumber
		personalnummer personalnr persnr mitarbeiternummer matricule numerodeempleado idempleado personeelsnummer matricola`,

	roleAmount: `amount amountvalue amt total totalamount totalpay betrag gesamtbetrag summe montant importe monto bedrag importo totale totaal`,
	rolePayout: `paymentamount payamount amounttopay topay amountpayable payable amountdue payout payoutamount transferamount auszahlung
		auszahlungsbetrag zahlbetrag uberweisungsbetrag ueberweisungsbetrag netapayer montantapayer apayer liquidoapercibir importeapagar
		tebetalen uittebetalen nettoapagare nettoinbusta`,
	roleNet: `net netpay netamount amountnet netsalary salarynet netwage netwages takehome takehomepay netto nettolohn nettogehalt nettobetrag
		betragnetto nettoverdienst salairenet montantnet neto salarioneto sueldoneto importeneto liquido nettoloon nettosalaris nettobedrag
		importonetto stipendionetto`,
	roleWage: `salary pay wage wages payment value sum gehalt lohn salaire salario sueldo salaris loon stipendio`,
	roleGross: `gross grosspay grossamount amountgross grosssalary salarygross grosswages brutto bruttolohn bruttogehalt bruttobetrag betragbrutto
		brut salairebrut montantbrut bruto salariobruto sueldobruto importebruto brutoloon brutosalaris lordo importolordo stipendiolordo`,

	roleCurrency: `currency amountcurrency paymentcurrency currencycode ccy curr wahrung waehrung devise monnaie moneda divisa munt valuta`,
	roleMemo: `memo remittanceinformation remittanceinfo remittance verwendungszweck paymentreference reference ref referenz libelle motif
		communication concepto referencia omschrijving mededeling referentie causale riferimento description message narrative beschreibung
		descripcion descrizione`,
	rolePurpose:           `purpose purposecode`,
	roleCreditorReference: `creditorreference structuredreference rfreference`,
	roleScheme:            `scheme paymentscheme`,

	roleDate: `executeon executiondate requestedexecutiondate paydate payday payon paymentdate dateofpayment duedate valuedate effectivedate
		transferdate senddate scheduleddate processingdate settlementdate date ausfuhrungsdatum ausfuehrungsdatum ausfuhrung ausfuhrungstermin
		zahlungsdatum auszahlungsdatum zahltag falligkeit falligkeitsdatum termin datum datedexecution dateexecution datedepaiement echeance
		datedecheance fechadeejecucion fechadepago fechapago vencimiento fecha uitvoerdatum uitvoeringsdatum betaaldatum dataesecuzione
		datadiesecuzione datapagamento datadipagamento scadenza data`,
	roleHold:   `hold onhold skip exclude excluded donotpay paid alreadypaid gesperrt bezahlt paye pagado betaald pagato`,
	roleStatus: `status paymentstatus statut estado stato`,
}

var (
	ownerWords = strings.Fields(`beneficiary payee recipient creditor employee empfanger address`)
	// totalWords begin or end the label of a total.
	totalWords = strings.Fields(`total totals subtotal grandtotal sum summe zwischensumme gesamt gesamtsumme gesamtbetrag insgesamt endsumme
		ergebnis gesamtergebnis soustotal totaux somme suma totales totaal subtotaal eindtotaal totale subtotale totali`)
	netWords = strings.Fields(`net netto neto`)
	// adjustmentWords head what is added to a salary or taken from it.
	adjustmentWords = strings.Fields(`bonus overtime commission allowance expenses deduction deductions tax advance abzug abzuge steuer
		lohnsteuer zulage prime retenue retenues retencion deducciones inhouding toeslag trattenute`)
	vatWords = strings.Fields(`vat gst mwst ust umsatzsteuer tva iva btw`)
	newWords = strings.Fields(`new updated corrected neu neue neues nouveau nouvel nuevo nueva nieuw nieuwe nuovo`)
	// noWords, in a column such as "On hold", let the row be paid.
	noWords = strings.Fields(`no n false 0 nein falsch non faux nee falso`)
	// stopWords, as a status, do not.
	stopWords = strings.Fields(`paid sent hold onhold held skip donotpay stop stopped blocked cancelled canceled rejected void inactive
		bezahlt gesperrt storniert paye annule bloque pagado anulado betaald geannuleerd pagato annullato`)
)

// meaning is what a heading stands for. A lower rank is better.
type meaning struct {
	role role
	rank int
}

var meanings = func() map[string]meaning {
	all := map[string]meaning{}
	for r, headings := range usualHeadings {
		for rank, heading := range strings.Fields(headings) {
			all[heading] = meaning{role(r), rank}
		}
	}
	return all
}()
