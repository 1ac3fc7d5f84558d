"""The roles of a bet history's columns, and their usual headings in the main European languages."""

import re

from railbird.reading.bets.words import (
    are_amounts,
    are_backs_and_lays,
    are_dates,
    are_figures,
    are_moneylines,
    are_results,
    are_sides,
    are_spelt_out,
    are_terms,
)
from railbird.reading.tables.roles import CURRENCIES, ColumnSample, Role, words_of

# Words that make a heading something other than the bet's own figure.
_ANOTHER_FIGURE = (
    "%|pct|percent|rate|ratio|roi|prob|probability|implied|fair|true|model|ev|expected|exp|est|estimated"
    "|potential|possible|max|min|target|running|cum|cumulative|cumul|diff|change|id|format|type|boost|if"
)
_ANOTHER_PRICE = (
    "close|closing|clv|open|opening|opp|opponent|exit|sell|current|cur|last|novig|vig|sharp|consensus|leg"
    "|home|away|draw|over|under|place|req|requested|malay|indo|indonesian"
)


def _each(headings: str) -> tuple[str, ...]:
    return tuple(heading.strip() for heading in headings.split(","))


def _like_odds(column: ColumnSample) -> bool:
    if column.mentions(f"{_ANOTHER_FIGURE}|{_ANOTHER_PRICE}"):
        return False
    return column.mentions("odds?|price") or (
        column.mentions("line|ml|juice") and are_moneylines(column.cells)
    )


def _like_result(column: ColumnSample) -> bool:
    if column.mentions(f"{_ANOTHER_FIGURE}|leg|home|away|team|game|match"):
        return False
    return column.mentions("(?:bet|pick) (?:win|won|hit|correct)") or are_spelt_out(column.cells)


def _like_stake(column: ColumnSample) -> bool:
    return column.mentions("stake|staked|wagered|risked|units bet") and not column.mentions(_ANOTHER_FIGURE)


def _like_bettor(column: ColumnSample) -> bool:
    if words_of(column.heading) == "account":
        # Numbered accounts are a bookmaker's customers, and named ones are a bettor's bookmakers.
        return len(set(column.cells)) > 1 and all(re.fullmatch(r"\D{0,5}\d+", cell) for cell in column.cells)
    return column.mentions(
        "(?:bettor|tipster|punter|participant|customer) (?:\\w*name|id|handle|alias|email)"
    )


def _like_profit(column: ColumnSample) -> bool:
    """Sheets often hold the profits of other staking plans too, so every word must be a harmless one."""
    profit = "profit|pnl|p l|pl|plus minus"
    harmless = "loss|net|bet|actual|realized|realised|amount|units?|u|pts|points|in|after|fees|commission"
    word = f"(?:{profit}|{harmless}|{CURRENCIES})"
    return column.mentions(profit) and bool(re.fullmatch(f"{word}(?: {word})*", words_of(column.heading)))


def _in_money(column: ColumnSample) -> bool:
    return not column.mentions("%|u|units?|pts|points")


def _unconverted(column: ColumnSample) -> bool:
    return not column.mentions(CURRENCIES)


# Headings under which a yes or a 1 can only be the bet's own result.
WON = _each("""
            won, win, wins, is win, is won, bet won, did win, has won, hit, correct, success, won bet
        """)
# Headings of a column that is left blank for one's own bets.
TIPSTER = _each("tipster, tipster name, capper, handicapper, pronostiqueur, pronosticador")
# Headings that mark a racing file, where a result of "placed" is about the horse.
RACING = _each("""
            horse, horse name, runner, dog, greyhound, course, racecourse, track, track name, race, meeting
        """)

FIELDS = (
    Role(
        "odds",
        _each("""
            price, odd, bet odds, odds taken, price taken, taken odds, bet price, decimal odds,
            odds decimal, dec odds, odds dec, decimal price, total odds, matched odds, odds matched,
            price matched, avg odds matched, average odds matched, average price matched, avg price matched,
            cotações, cotação, cuota, cuotas, quota, quote, cote, cotes, quoten, quotering, kurs, kerroin,
            kurz, oran, коэффициент
        """),
        _each("""
            american odds, odds american, us odds, odds us, fractional odds, odds fractional, avg odds,
            average odds, avg price, average price, entry price, buy price, fill price, price cents,
            price in cents, entry price cents, contract price, share price, cents, placed odds, odds placed,
            my odds, advised odds, advised price, back odds, win odds, book odds, bookmaker odds, decimal,
            american, fractional, moneyline, coefficient, multiplier, bsp, sp, starting price
        """),
        required=True,
        fits=are_figures,
        resembles=_like_odds,
        prefers=[lambda column: column.mentions("decimal|dec"), lambda column: not column.mentions("%")],
    ),
    Role(
        "result",
        _each("""
            won, outcome, status, bet result, bet outcome, bet status, w/l, w/l/p, w/l/v, win/loss,
            win/lose, won/lost, win or loss, win or lose, won or lost, win/loss/push, results, is win,
            is won, bet won, resultado, resultat, risultato, esito, stato, estado, statut, état, ergebnis,
            uitslag, resultaat, rezultat, stare, utfall, wynik, tulos, výsledek, sonuç, результат
        """),
        _each("""
            state, grade, settlement, res, win, winner, did win, has won, won bet, hit, correct, success,
            gewonnen, resolution, resolved to, market result, winning outcome, selection won, horse won,
            runner won, selection result, horse result, market outcome, settled as, resolved as
        """),
        fits=are_results,
        resembles=_like_result,
        prefers=[lambda column: are_spelt_out(column.cells)],
    ),
    Role(
        "bettor",
        _each("""
            bettor name, bettor id, tipster, tipster name, punter, capper, handicapper, apostador, parieur,
            pronostiqueur, pronosticador, scommettitore, tipper
        """),
        _each("""
            better, gambler, username, user name, user, user id, tipster id, customer, customer id, client,
            client id, member, trader, person, who, friend, placed by, participant, entrant, expert,
            forecaster, player id, account id, name, player, player name, nome, nombre, nom, naam, navn,
            namn, nimi, spieler, spiller, spelare, speler, joueur, jugador, jogador, giocatore, gracz,
            usuario, wallet, proxy wallet, picker, analyst, contestant, deltager, deltaker,
            deltagare, teilnehmer, deelnemer, participante, pelaaja, utente, jméno, hráč, imię, игрок, имя,
            full name, first name, nickname, member name, account name, employee, colleague, author,
            tipped by, picked by, bet by
        """),
        resembles=_like_bettor,
    ),
    Role(
        "stake",
        _each("""
            stakes, staked, bet amount, stake amount, amount staked, amount bet, bet size, wager amount,
            amount wagered, wagered, risk, risked, risk amount, amount risked, total stake, money wagered,
            backers stake, size settled, valor apostado, puntata, mise, einsatz, inzet, innsats, insats,
            indsats, stawka, panos, vklad, miză
        """),
        _each("""
            wager, amount, units wagered, units risked, units staked, stake units, total staked, turnover,
            cost, total cost, size matched, size, units, unit, points, pts, bet, importe, importo, valor,
            montant, betrag, aposta, apuesta, unidades, miktar, ставка, сумма, entry fee, win stake, outlay,
            advice, bet value, total bet, total wager, total risk, at risk, invested, investment, amt, money
        """),
        fits=are_amounts,
        resembles=_like_stake,
        prefers=[_in_money, _unconverted],
    ),
    Role(
        "profit",
        _each("""
            profit/loss, p/l, pnl, p and l, net profit, net, net p/l, net pnl, profit or loss,
            profit and loss, bet profit, net result, net win, net winnings, net return, realized pnl,
            realised pnl, money net, amount won or lost, lucro, lucro/perda, lucro/prejuízo, beneficio,
            beneficio/pérdida, ganancias/pérdidas, profitto, profitto/perdita, bénéfice, gain/perte,
            gewinn/verlust, winst/verlies, vinst/förlust, zysk, прибыль,
            gains/pertes, gevinst/tap, gevinst/tab, profit/pierdere
        """),
        _each("""
            gain/loss, win/loss, won/lost, win/loss amount, units net, net units, units won, profit units,
            netto, +/-
        """),
        fits=are_amounts,
        resembles=_like_profit,
        prefers=[_in_money, lambda column: column.mentions("net"), _unconverted],
        unless="%",
    ),
    Role(
        "returns",
        (),
        _each("""
            actual return, actual payout, returns, return, payout, total return,
            total returns, total payout, returned, amount returned,
            paid, paid out, winnings, amount won, collected, revenue, gain, gains, retorno, ganancia,
            ganancias, vincita, auszahlung, gewinn, uitbetaling, winst, utbetaling, utbetalning, gevinst,
            vinst, wygrana, выплата
        """),
        unless="%",
        fits=are_figures,
    ),
    Role("boosted_odds", ["boosted price"]),
    Role("position", (), _each("finishing position, finish, position, pos, placing"), fits=are_figures),
    Role("to_win", fits=are_figures),
    Role("liability", _each("risco, riesgo, responsabilità, haftung, responsabilidad, responsabilité")),
    Role("contracts", (), _each("contracts, shares, quantity, qty"), fits=are_figures),
    Role(
        "side",
        _each("back/lay, back or lay, lay/back, b/l, bid type"),
        _each("""
            type, bet type, bet side, betting strategy, strategy, direction, position, tipo, typ, bought,
            held, yes/no, contract, my side, my position, side bought
        """),
        fits=are_sides,
        resembles=lambda column: are_backs_and_lays(column.cells),
    ),
    Role("lay", _each("is lay"), ["lay bet"], fits=lambda cells: not are_figures(cells)),
    Role("back", _each("is back"), fits=lambda cells: not are_figures(cells)),
    Role(
        "bets",
        _each("number of bets, no of bets, num bets, n bets, bet count, total bets, bets placed"),
        _each("count, n, tips, picks"),
        fits=are_figures,
    ),
    Role(
        "wins",
        _each("number of wins, no of wins, num wins, n wins, win count, total wins, winners, bets won"),
        _each("w, win, number won, n won, hits, correct, successes"),
    ),
    Role("losses", _each("lost, number of losses, losers, bets lost"), ["l", "loss"]),
    Role(
        "bet_type",
        (),
        _each("""
            bet type, wager type, type, type of bet, kind, tipo, tipo de aposta, type de pari, wettart, typ
        """),
    ),
    Role("each_way", _each("e/w, is each way, win/ew, w/ew, win or ew, win/each way"), ["place stake"]),
    Role("place_terms", _each("e/w terms, each way terms")),
    Role("free_bet", _each("is free bet, bonus bet, is bonus bet, free play")),
    Role("cashed_out", _each("cash out, is cashed out, was cashed out, cash out amount")),
    Role(
        "bet_id",
        (),
        _each("""
            bet id, ticket id, ticket, ticket number, ticket no, slip id, betslip id, wager id, bet ref,
            bet reference, receipt, slip, betslip, slip no, slip number, coupon id, coupon no,
            juice bet id, books bet id
        """),
    ),
    Role("number", (), _each("bet no, bet number, id, ref, number, #, coupon, group id")),
    Role("legs", (), _each("leg, leg no, leg number, legs, num legs, n legs, number of legs")),
    Role("parlay_id", _each("acca id, multi id, accumulator id, combo id, parlay no, parlay number")),
    Role(
        "date",
        (),
        _each("""
            date, bet date, date placed, placed date, placed at, time placed, bet placed, placed, date/time,
            created at, created, timestamp, event date, match date, game date, race date, meeting date,
            start time, settled date, date settled, settled at, settled time, settled, day, time, data,
            fecha, datum, dato, päivä, дата
        """),
        fits=are_dates,
    ),
    Role("market_id", (), _each("market id, market ticker, ticker, condition id")),
    Role(
        "event",
        (),
        _each("""
            event, event name, match, game, fixture, matchup, race, race name, event id, game id, match id,
            race id, market title, evento, jogo, partido, partita, spiel, wedstrijd, kamp, mecz, événement
        """),
    ),
    Role("track", (), _each("track, track name, course, racecourse, venue, meeting")),
    Role("market", (), _each("market, market name, market type, mercado, mercato, marché, markt")),
    Role(
        "selection",
        (),
        _each("""
            selection, selection name, pick, horse, horse name, runner, runner name, selection id, bet name,
            tip, bet on, team, bet, description, label, prediction, seleção, selección, selezione,
            pronostic, tipp, tips, auswahl, my pick, my bet, choice, my answer, answer
        """),
    ),
    Role("line", (), _each("line, handicap, spread, hcp")),
    Role(
        "closing_odds",
        _each("""
            closing price, close odds, odds close, closing odds decimal, cote de clôture, cuota de cierre
        """),
        _each("closing, closing line, close, bsp, betfair sp, sp, starting price"),
        fits=are_figures,
    ),
    Role("status", (), _each("status, bet status, state")),
    Role("void", (), _each("void, is void, voided, push, is push, refunded, cancelled")),
    Role("settled", (), _each("settled, is settled, graded"), fits=lambda cells: not are_dates(cells)),
    Role("terms", resembles=lambda column: are_terms(column.cells)),
)
