package testbed

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/sluice-gateway/sluice/internal/dev/load"
)

// origin is the names of one part of the world, with spaces between them.
type origin struct{ given, family string }

var origins = []origin{
	{"Anna Lukas Lena Jonas Katrin Stefan Sabine Jürgen Miriam Tobias Heike Florian Birgit Matthias Nadine Uwe Svenja Ralf Petra Moritz",
		"Müller Schneider Fischer Weber Becker Hoffmann Schäfer Koch Richter Krüger Neumann Zimmermann Hartmann Lange Böhm Vogel Engel Brandt Seidel Kuhn"},
	{"Camille Julien Chloé Mathieu Élodie Antoine Margaux Thierry Inès Sébastien Agnès Rémi Océane Laurent Maëlle Benoît Céline Hugo Sylvie Yann",
		"Dubois Moreau Lefèvre Girard Rousseau Fontaine Chevalier Gauthier Perrin Morel Mercier Blanchard Faure Lemoine Caron Renaud Picard Roussel Aubert Marchand"},
	{"Lucía Javier Carmen Álvaro Marta Sergio Pilar Diego Nuria Rubén Elena Andrés Rocío Pablo Irene Óscar Beatriz Iván Silvia Gonzalo",
		"García Fernández Navarro Romero Serrano Molina Ortega Delgado Castro Rubio Marín Iglesias Garrido Cano Prieto Vidal Pascual Herrero Soler Crespo"},
	{"Giulia Matteo Chiara Lorenzo Francesca Davide Alessia Simone Federica Andrea Martina Stefano Ilaria Paolo Serena Fabio Roberta Enrico Noemi Claudio",
		"Rossi Esposito Bianchi Colombo Ricci Marino Greco Gallo Conti Mancini Lombardi Moretti Barbieri Fontana Santoro Rinaldi Ferrara Galli Leone Longo"},
	{"Agnieszka Piotr Katarzyna Tomasz Małgorzata Paweł Joanna Marcin Ewa Łukasz Zofia Jakub Dorota Michał Beata Wojciech Kinga Rafał Iwona Bartosz",
		"Nowak Wójcik Kowalczyk Woźniak Mazur Krawczyk Kaczmarek Zając Król Wieczorek Wróbel Dudek Adamczyk Pawlak Sikora Baran Michalak Szewczyk Pietrzak Marciniak"},
	{"Emily James Olivia Thomas Hannah Daniel Sophie Liam Niamh Conor Rachel Owen Megan Callum Aoife Peter Grace Simon Laura Declan",
		"Taylor Walker Wright Hughes Edwards Turner Cooper Murphy O'Brien Bennett Fletcher Griffiths Doyle Holmes Palmer Gallagher Chapman Webb Lloyd Barker"},
	{"Sanne Daan Femke Bram Lotte Sven Ingrid Anders Maja Mikkel Freja Joost Sigrid Henrik Anouk Lars Elin Wouter Karin Nils",
		"Jansen Bakker Visser Smit Meijer Mulder Dekker Brouwer Lindqvist Johansson Bergström Nielsen Sørensen Halvorsen Nyberg Hoekstra Lund Vermeulen Dahl Ekström"},
	{"Elif Emre Zeynep Burak Ayşe Mehmet Selin Can Derya Murat Esra Kerem Gül Onur Merve Serkan Özge Hakan Ebru Tolga",
		"Yılmaz Kaya Demir Şahin Çelik Yıldız Öztürk Aydın Arslan Doğan Kılıç Çetin Koç Kurt Özdemir Polat Erdem Güneş Aksoy Bulut"},
	{"Yasmine Karim Nadia Samir Leila Youssef Salma Mehdi Rania Omar Imane Tarek Dounia Bilal Hana Walid Meriem Anis Sara Rachid",
		"Benali Haddad Mansouri Bouzid Cherif Amrani Khoury Belkacem Saidi Tahiri Ziani Bennani Lahlou Nassar Daoudi Meziane Berrada Sabbagh Chaoui Idrissi"},
	{"Priya Arjun Ananya Rohan Kavita Vikram Meera Sanjay Divya Nikhil Pooja Rahul Shreya Amit Neha Karthik Lakshmi Varun Isha Deepak",
		"Sharma Patel Iyer Reddy Nair Gupta Mehta Joshi Desai Rao Kulkarni Banerjee Menon Chopra Bhatt Pillai Kapoor Verma Sinha Naidu"},
	{"Linh Minh Mei Wei Yuki Haruto Thao Jun Hana Kenji Lan Tuan Xiu Hao Aiko Quang Yan Daichi Ngoc Sora",
		"Nguyen Tran Pham Chen Wang Liu Huang Zhou Tanaka Suzuki Sato Watanabe Hoang Vu Lin Zhao Kobayashi Dang Nakamura Xu"},
	{"Amara Kwame Chiamaka Emeka Abena Kofi Fatou Moussa Adaeze Tunde Akosua Sekou Ngozi Femi Awa Yaw Zainab Chidi Efua Lamine",
		"Okafor Mensah Diallo Adeyemi Boateng Traoré Nwosu Owusu Ndiaye Balogun Asante Camara Eze Appiah Sow Okoro Keita Afolabi Darko Diop"},
}

// person makes up a name. A third have a second given name, and a sixth a second family name of any origin.
func person(random *rand.Rand, given, family [][]string) string {
	pick := func(names []string) string { return names[random.IntN(len(names))] }
	from := random.IntN(len(given))
	name := pick(given[from])
	if random.IntN(3) == 0 {
		name += " " + pick(given[from])
	}
	name += " " + pick(family[from])
	if random.IntN(6) == 0 {
		name += "-" + pick(family[random.IntN(len(family))])
	}
	return name
}

// Payroll is a CSV file that pays n made-up people from 1.00 to 9.99 EUR each. No two rows have the same name or account.
// Its headings are id, name, iban, amount and memo, and its ids are e1, e2 and so on.
func Payroll(seed uint64, n int) []byte {
	var given, family [][]string
	for _, o := range origins {
		given, family = append(given, strings.Fields(o.given)), append(family, strings.Fields(o.family))
	}
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // the same seed must give the same file
	file, taken := []byte("id,name,iban,amount,memo\n"), map[string]bool{}
	for len(taken) < n {
		name := person(random, given, family)
		if taken[name] {
			continue
		}
		taken[name] = true
		row := uint64(len(taken))
		iban := load.GermanIBAN(1e7+random.Uint64N(8e7), random.Uint64N(1e3)*1e7+row)
		file = fmt.Appendf(file, "e%d,%s,%s,%d.%02d,Salary %d\n", row, name, iban, 1+random.IntN(9), random.IntN(100), row)
	}
	return file
}
