//! An identity as the infobox of a LifeWiki article.

use ashlab_base::folded;
use ashlab_format::library_entries;

use crate::{Identity, Kind};

impl Identity {
    /// The wiki text of a LifeWiki infobox. `name` is used if the library has none for it.
    pub fn infobox(&self, name: Option<&str>) -> String {
        let template = match self.kind {
            Kind::StillLife => "Stilllife",
            Kind::Oscillator => "Oscillator",
            Kind::Spaceship => "Spaceship",
            Kind::Gun => "Gun",
            Kind::Puffer => "Puffer",
            Kind::Settles | Kind::Dies if self.circuits.is_empty() => "Methuselah",
            _ => "Pattern",
        };
        let entry = library_entries().iter().find(|entry| self.name.as_ref() == Some(&entry.name));
        // These characters would end the value, or start markup.
        let title =
            entry.map(|entry| &*entry.title).or(name).map(|name| name.replace(['|', '{', '}', '[', ']', '<', '>'], ""));
        let (features, speed) = (self.features.as_ref(), self.speed());
        let changing = features.filter(|_| self.kind != Kind::StillLife);
        let (velocity, direction) =
            speed.as_deref().map(|speed| speed.split_once(' ').unwrap_or((speed, "oblique"))).unzip();
        let period = self.period.filter(|_| self.lifespan.is_none() && self.kind != Kind::StillLife);
        let unreduced =
            self.shift.zip(period).and_then(|([dx, dy], period)| match (dx.abs().max(dy.abs()), direction?) {
                (cells, "oblique") => Some(format!("({cells},{})c/{period}", dx.abs().min(dy.abs()))),
                (1, _) => Some(format!("c/{period}")),
                (cells, _) => Some(format!("{cells}c/{period}")),
            });
        let size = features.map(|features| features.size.map(u64::from)).or(self.size);
        let volatility = features.and_then(|features| features.volatility);
        let ranges = [
            self.rules.as_ref().and_then(|rules| rules.totalistic.as_ref()),
            self.rules.as_ref().map(|rules| &rules.isotropic),
        ];
        let rule = |range: usize, end: usize| ranges[range].map(|rules| rules[end].to_string());
        let text = |number: Option<u64>| number.map(|number| number.to_string());
        let fields = [
            ("name", title.clone()),
            ("pname", title.as_deref().map(folded)),
            ("c", text(Some(features.map_or(self.population, |features| features.populations[0])))),
            ("bx", text(size.map(|size| size[0]))),
            ("by", text(size.map(|size| size[1]))),
            ("dir", direction.map(|direction| direction[..1].to_uppercase() + &direction[1..])),
            ("p", text(period)),
            ("m", text(changing.map(|features| features.modulus))),
            ("s", velocity.map(String::from)),
            ("z", unreduced),
            ("h", changing.map(|features| format!("{:.1}", features.heat))),
            ("v", volatility.map(|shares| format!("{:.2}", shares[0]))),
            ("sv", volatility.map(|shares| format!("{:.2}", shares[1]))),
            ("l", text(self.lifespan.filter(|_| self.circuits.is_empty()))),
            ("fpop", text(self.final_population.filter(|_| self.circuits.is_empty()))),
            ("discoverer", entry.and_then(|entry| entry.discoverer.clone())),
            ("discoveryear", text(entry.and_then(|entry| entry.year))),
            ("rulemin", rule(0, 0)),
            ("rulemax", rule(0, 1)),
            ("isorulemin", rule(1, 0)),
            ("isorulemax", rule(1, 1)),
            ("apgcode", self.apgcode.clone().filter(|code| code.starts_with('x'))),
        ];
        let lines: String =
            fields.into_iter().filter_map(|(key, value)| Some(format!("|{key:<13}= {}\n", value?))).collect();
        format!("{{{{{template}\n{lines}}}}}\n")
    }
}
