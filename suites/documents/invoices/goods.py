"""What each trade sells."""

from typing import NamedTuple


class Good(NamedTuple):
    # A usual price, in whole units of any currency.
    price: int
    en: str
    de: str
    es: str
    fr: str


TRADES = {
    "Office": (
        Good(24, "Copy paper A4, box", "Kopierpapier A4, Karton", "Papel A4, caja", "Papier A4"),
        Good(79, "Toner cartridge", "Tonerkartusche", "Cartucho de tóner", "Cartouche de toner"),
        Good(240, "Swivel chair", "Drehstuhl", "Silla giratoria", "Chaise pivotante"),
        Good(46, "Desk lamp", "Schreibtischlampe", "Lámpara de mesa", "Lampe de bureau"),
        Good(310, "Filing cabinet", "Aktenschrank", "Archivador", "Armoire de classement"),
        Good(115, "Whiteboard 120 x 90", "Tafel 120 x 90", "Pizarra 120 x 90", "Tableau 120 x 90"),
    ),
    "Systems": (
        Good(110, "Remote support, hour", "Fernwartung, Stunde", "Soporte, hora", "Support, heure"),
        Good(420, "Network switch", "Netzwerk-Switch", "Conmutador de red", "Commutateur réseau"),
        Good(180, "Annual licence", "Jahreslizenz", "Licencia anual", "Licence annuelle"),
        Good(265, "Monitor 27 inch", "Monitor 27 Zoll", "Monitor de 27 pulg.", "Écran 27 pouces"),
        Good(9, "Patch cable 3 m", "Patchkabel 3 m", "Cable de red 3 m", "Câble réseau 3 m"),
        Good(650, "Data migration", "Datenmigration", "Migración de datos", "Migration de données"),
    ),
    "Catering": (
        Good(28, "Lunch buffet", "Mittagsbuffet", "Bufé de mediodía", "Buffet du midi"),
        Good(19, "Coffee beans 1 kg", "Kaffeebohnen 1 kg", "Café en grano 1 kg", "Café 1 kg"),
        Good(38, "Waiting staff, hour", "Bedienung, Stunde", "Camarero, hora", "Serveur, heure"),
        Good(34, "Fruit basket", "Obstkorb", "Cesta de fruta", "Corbeille de fruits"),
        Good(140, "Crockery hire", "Geschirrverleih", "Alquiler de vajilla", "Location vaisselle"),
        Good(13, "Mineral water, crate", "Mineralwasser, Kiste", "Agua, caja", "Eau, caisse"),
    ),
    "Engineering": (
        Good(17, "Ball bearing 6204", "Kugellager 6204", "Rodamiento 6204", "Roulement 6204"),
        Good(890, "Hydraulic pump", "Hydraulikpumpe", "Bomba hidráulica", "Pompe hydraulique"),
        Good(72, "Fitter, hour", "Monteur, Stunde", "Montador, hora", "Monteur, heure"),
        Good(43, "Seal kit", "Dichtungssatz", "Juego de juntas", "Jeu de joints"),
        Good(155, "Pressure valve", "Druckventil", "Válvula de presión", "Soupape de pression"),
        Good(330, "Safety inspection", "Sicherheitsprüfung", "Inspección", "Contrôle de sécurité"),
    ),
    "Print": (
        Good(190, "Brochures, pack", "Broschüren, Paket", "Folletos, paquete", "Brochures, lot"),
        Good(95, "Roll-up banner", "Roll-up-Banner", "Expositor enrollable", "Bannière enroulable"),
        Good(85, "Layout work, hour", "Satzarbeit, Stunde", "Diseño, hora", "Maquette, heure"),
        Good(36, "Business cards, box", "Visitenkarten", "Tarjetas de visita", "Cartes de visite"),
        Good(12, "Poster A1", "Plakat A1", "Cartel A1", "Affiche A1"),
        Good(22, "Bound manual", "Handbuch, gebunden", "Manual encuadernado", "Manuel relié"),
    ),
}
