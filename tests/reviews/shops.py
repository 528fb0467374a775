"""Model-written reviews and sellers' replies in several languages, as (stars, review, reply)."""
# ruff: noqa: E501

SHOPS = {
    "fr": [
        (1, "Cassé en deux jours.", "Bonjour, nous sommes désolés de ce défaut. Notre service client vous propose un échange."),
        (5, "Parfait, rien à dire.", "Merci beaucoup pour votre avis ! Nous sommes ravis que le produit vous plaise."),
        (2, "Taille beaucoup trop petit.", "Bonjour et merci pour votre retour. Notre service client peut vous envoyer une autre taille."),
        (4, "Bonne qualité pour le prix.", "Merci pour votre confiance, nous sommes heureux de vous compter parmi nos clients."),
        (5, "Très joli et solide.", "Un grand merci pour votre message, toute notre équipe vous souhaite une belle journée."),
    ],
    "tr": [
        (5, "Tam istediğim gibi geldi.", "Değerli yorumunuz için teşekkür ederiz, ürünü güzel günlerde kullanmanızı dileriz."),
        (1, "İkinci gün kırıldı.", "Yaşadığınız sorun için özür dileriz, müşteri hizmetlerimiz sizinle iletişime geçecektir."),
        (2, "Rengi çok soluk.", "Geri bildiriminiz için teşekkür ederiz, iade için müşteri hizmetlerimize yazabilirsiniz."),
        (5, "Annem çok sevdi.", "Güzel yorumunuz bizi mutlu etti, bizi tercih ettiğiniz için teşekkür ederiz."),
        (4, "Fiyatına göre iyi.", "Değerlendirmeniz için teşekkürler, keyifli alışverişler dileriz."),
    ],
    "ru": [
        (1, "Пришёл с трещиной.", "Здравствуйте! Нам очень жаль, что так вышло. Оформите возврат в личном кабинете."),
        (5, "Работает отлично.", "Здравствуйте! Спасибо за отзыв, мы рады, что товар вам понравился."),
        (3, "Шумный, но дешёвый.", "Добрый день! Благодарим за отзыв, передадим замечание производителю."),
        (5, "Беру второй раз.", "Спасибо за высокую оценку! Будем рады видеть вас снова в нашем магазине."),
        (2, "Размер не подошёл.", "Добрый день! Нам жаль, что товар не подошёл. Вы можете оформить возврат."),
    ],
    "ja": [
        (5, "軽くて使いやすいです。", "この度はご購入いただき誠にありがとうございます。またのご利用をお待ちしております。"),
        (1, "三日で壊れました。", "ご迷惑をおかけして申し訳ございません。交換の手続きをご案内いたします。"),
        (4, "色がきれいでした。", "レビューをご投稿いただきありがとうございます。今後ともよろしくお願いいたします。"),
        (2, "思ったより小さい。", "ご期待に沿えず申し訳ございません。貴重なご意見をありがとうございます。"),
        (5, "母も喜んでいます。", "嬉しいお言葉をありがとうございます。スタッフ一同、またのご来店をお待ちしております。"),
    ],
    "zh": [
        (5, "做工很细致。", "感谢亲的好评，您的满意是我们最大的动力，欢迎再次光临！"),
        (1, "收到就是坏的。", "非常抱歉给您带来不好的体验，请联系我们的客服为您处理。"),
        (4, "价格实惠，还行。", "感谢您的支持，我们会继续努力，期待您的再次光临。"),
        (2, "味道太大了。", "亲，很抱歉没能让您满意，我们的客服会尽快联系您。"),
        (5, "孩子特别喜欢。", "谢谢您的认可，我们会一直用心做好产品，祝您生活愉快！"),
    ],
    "pl": [
        (5, "Szybka wysyłka, polecam.", "Dziękujemy za opinię i zapraszamy na kolejne zakupy w naszym sklepie."),
        (1, "Nie działa od początku.", "Bardzo nam przykro. Prosimy o kontakt z naszym biurem obsługi klienta."),
        (2, "Cienki materiał.", "Dziękujemy za uwagi, przekażemy je producentowi. Prosimy o kontakt w sprawie zwrotu."),
        (4, "Jakość zgodna z opisem.", "Cieszymy się, że zakupy się udały. Dziękujemy i zapraszamy ponownie!"),
        (5, "Córka jest zachwycona.", "Serdecznie dziękujemy za miłe słowa, pozdrawiamy całą rodzinę."),
    ],
}  # fmt: skip
