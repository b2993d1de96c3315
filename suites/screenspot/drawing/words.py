"""Made-up content that several layouts share."""

PEOPLE = (
    "Amara Okoye", "Bruno Silva", "Chen Wei", "Dana Levi", "Elif Kaya", "Farid Haddad",
    "Greta Lind", "Hugo Marchand", "Ines Duarte", "Jonas Weber", "Keiko Mori", "Luca Romano",
)  # fmt: skip
SUBJECTS = (
    "Lunch on Thursday?", "Budget for the second quarter", "Your parcel is on its way",
    "Notes from the workshop", "Tickets for Saturday", "The lease is signed",
    "Can we move our meeting?", "Thanks for the lovely evening", "Train times for Monday",
    "The plumber comes at nine", "Welcome to the team", "Running ten minutes late",
)  # fmt: skip
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
