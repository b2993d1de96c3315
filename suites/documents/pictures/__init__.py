"""What the tests with images share: `fonts`, `wear`, and the disk `cache`.

    def draw_note(text: str, dice: Random) -> Image:
        page = PIL.Image.new("L", (600, 200), "white")
        ImageDraw.Draw(page).text((20, 20), text, "black", font("serif", 24))
        return worn(page, random_wear(dice))

    image = cached_image(draw_note, "Back at five", dice)
    Loaded(cases, facts=pixel_facts(cases))

Gold is decided before the drawing and never depends on it, since a warm cache draws nothing.
"""
